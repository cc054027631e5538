package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.cvs.Shell;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.slurm.JobId;
import dev.cvs.slurm.PipelineSummary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class SubmitLabTest extends SlurmLab {
    private static final String CONTAINER = "container: {archive: /mnt/images/lab.tar}, ";

    @Test
    void aSuiteGivesTheSameVerdictsOverSshAndInsideAnAllocation() throws IOException {
        Files.writeString(seen("limits.yaml"), "[{metric: rank, max: 2}]");
        Path suite = Files.writeString(
                seen("suite.yaml"), SshLabTest.RCCL.formatted("", 1, "").replace("min: 0.003", "min: 0") + """
                  - name: gated
                    type: command
                    config: {run: 'echo rank $CVS_NODE_RANK', metrics: [{name: rank, pattern: 'rank (\\d)', better: lower}]}
                    thresholds: limits.yaml
                """);

        RunResult overSsh = Cli.run(
                        "run", suite, "--cluster", Lab.clusterFile(), "--out", folder.resolve("ssh"), "--json")
                .result(folder);
        // On the login node itself, where the command brings its own copy of the program along.
        String printed = onHead(
                "cd " + Shell.quote(shared) + "; " + Lab.cvs() + " submit -N4 --wait --out p suite.yaml; echo exit $?");

        assertThat(printed).contains("FAIL; at fault: lab4").endsWith("exit 1\n");
        RunResult underSlurm = RunResult.read(seen("p/suite"));
        assertThat(underSlurm.jobs()).extracting(JobResult::verdict).containsExactly(Verdict.PASS, Verdict.FAIL);
        assertThat(Lists.transform(underSlurm.jobs(), JobResult::nodes))
                .isEqualTo(Lists.transform(overSsh.jobs(), JobResult::nodes));
        assertThat(onHead("sacct -nP -o JobName -j " + ids().get(0))).contains("cvs-ranks");
        assertThat(Lab.leftovers()).isEmpty();
    }

    @Test
    void theReportJobReportsOnAPassedAFailedAndACancelledJob() throws IOException {
        Cli submitted = submit(
                "--chain", suite("good", "", "true"), suite("bad", "", "echo no; exit 5"), suite("never", "", "true"));
        assertThat(submitted.exitCode()).as(submitted.err()).isZero();
        List<JobId> ids = ids();

        assertThat(slurm.await(ids, PATIENCE).get(3).exitCode()).hasValue(1);

        assertThat(seen("p/summary.txt"))
                .content()
                .containsPattern("good +" + ids.get(0) + " +COMPLETED +\\w+s +0 +PASS")
                .containsPattern("bad +" + ids.get(1) + " +FAILED +\\w+s +1 +FAIL")
                .containsPattern("never +" + ids.get(2) + " +CANCELLED +0s +- +ERROR");
        assertThat(seen("p/bad/slurm.log")).content().contains("exited with 5");
        assertThat(seen("p/inputs")).doesNotExist();
        slurm.pipeline(shared + "/p").download(folder.resolve("copy"));
        assertThat(RunResult.read(folder.resolve("copy/good")).verdict()).isEqualTo(Verdict.PASS);
        assertThat(submit(suite("good", "", "true")).err()).contains("is not empty");
    }

    @Test
    void cancellingLeavesNothingInTheQueueOrOnTheNodes() {
        submit(
                "-w",
                "lab1",
                "--chain",
                "--keep-going",
                suite("long", CONTAINER, "echo up; sleep 600"),
                suite("next", "", "true"));
        awaitThat(() -> seen("p/long/long/lab1.log").toFile().length() > 0);

        Cli cancelled = Cli.run("submit", "--cluster", Lab.loginFile(), "--cancel", shared + "/p");

        assertThat(cancelled.out()).containsPattern("long .*CANCELLED").containsPattern("next .*CANCELLED +0s");
        assertThat(onHead("squeue -h")).isEmpty();
        assertThat(Lab.leftovers()).isEmpty();
        assertThat(Lab.on("lab1", "docker ps -aq; docker rmi localhost/lab:1 &>/dev/null"))
                .isEmpty();
    }

    @Test
    void aRefusedPipelineLeavesItsFolderFreeForTheNextAttempt() {
        Cli refused = submit("-p", "nope", suite("good", "", "true"));

        assertThat(refused.exitCode()).isEqualTo(3);
        assertThat(refused.err()).contains("Invalid partition name specified");
        assertThat(seen("p")).isEmptyDirectory();
    }

    @Test
    void aNodeThatIsCutOffInTheMiddleEndsInAVerdictThatSparesTheOthers() throws IOException {
        Path cluster =
                Cli.file(folder, "cluster.yaml", "{orchestrator: slurm, connect_timeout: 5s, reconnect_timeout: 15s}");
        submit(
                "-w",
                "lab[1-3]",
                "--job-cluster",
                cluster,
                suite("cut", "", "echo up; until [ -e ~/go.$SLURM_JOB_ID ]; do sleep 0.1; done"));
        JobId job = ids().get(0);
        awaitThat(() -> seen("p/cut/cut/lab3.log").toFile().length() > 0);
        try {
            Lab.control("cut", "lab3");
            onHead("touch go." + job);

            PipelineSummary summary = slurm.pipeline(shared + "/p").await(PATIENCE, statuses -> {});

            assertThat(summary.verdict()).isEqualTo(Verdict.ERROR);
            assertThat(summary.entries().get(0).result().orElseThrow().nodes())
                    .isEqualTo(Map.of("lab1", Verdict.PASS, "lab2", Verdict.PASS, "lab3", Verdict.ERROR));
        } finally {
            Lab.control("restore", "lab3");
            Lab.awaitIdleSlurm();
            // Slurm ends the job's processes on the node once that is back. Its step daemons stay a minute longer,
            // harmlessly.
            awaitThat(() -> {
                Lab.on("lab3", "rm -rf /tmp/cvs-2300/cut-*");
                return Lab.leftovers().stream().noneMatch(left -> left.startsWith("lab3"));
            });
        }
    }

    private List<JobId> ids() {
        return List.copyOf(slurm.pipeline(shared + "/p").jobs().values());
    }

    private Path suite(String name, String keys, String script) {
        return Cli.file(
                folder,
                name + ".yaml",
                "jobs: [{name: %s, type: command, %s config: {run: '%s'}}]".formatted(name, keys, script));
    }

    private Cli submit(Object... more) {
        return Cli.run(Stream.concat(
                        Stream.of("submit", "--cluster", Lab.loginFile(), "--cvs", Lab.cvs(), "--out", shared + "/p"),
                        Stream.of(more))
                .toArray());
    }
}
