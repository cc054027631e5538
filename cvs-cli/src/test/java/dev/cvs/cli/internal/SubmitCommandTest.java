package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmitCommandTest {
    private static final Path QUICKSTART = Cli.ROOT.resolve("examples/suites/quickstart.yaml");

    @TempDir
    Path folder;

    @Test
    void aDryRunPrintsEveryScriptAndMakesNothing() {
        Cli run = Cli.run(
                "submit",
                "--dry-run",
                "--chain",
                "-N4",
                "--time",
                "36h",
                "--gpus-per-node=8",
                "--out",
                folder.resolve("p"),
                "--job-cluster",
                Cli.ROOT.resolve("examples/clusters/slurm.yaml"),
                QUICKSTART,
                Cli.ROOT.resolve("examples/suites/rccl.yaml"));

        assertThat(run.exitCode()).as(run.err()).isZero();
        assertThat(run.out())
                .containsSubsequence(
                        "--job-name=cvs-quickstart",
                        "--nodes=4",
                        "--gpus-per-node=8",
                        "--time=1-12:00:00",
                        "--cluster inputs/cluster/slurm.yaml",
                        "--job-name=cvs-rccl",
                        "--dependency=afterok:1",
                        "--job-name=cvs-report",
                        "--dependency=afterany:1:2",
                        "submit --report");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void everySuitesProblemsAreListedBeforeAnythingIsSubmitted() {
        Cli run =
                Cli.run("submit", Cli.file(folder, "a.yaml", "jobs: [{type: comand}]"), folder.resolve("absent.yaml"));

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains("a.yaml:1", "comand", "absent.yaml");
    }

    @ParameterizedTest
    @CsvSource({
        "--nodes=0, at least 1",
        "--keep-going, needs --chain",
        "--after-ok=x, not a job id",
        "--report=p, either suites",
        "--wait-timeout=1h, needs --wait",
        "--time=90, give a unit"
    })
    void badUsageIsNamed(String option, String message) {
        Cli run = Cli.run("submit", "--dry-run", option, QUICKSTART);

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains(message);
    }

    @Test
    void theWaitTimeoutCancelsEveryJobAndIsNoPass() throws IOException {
        standIn(
                "sbatch",
                "for word; do [[ $word != --job-name=* ]] || echo \"${word#*=}\" >>names; done; wc -l <names");
        standIn("scontrol", "true");
        standIn("scancel", "echo \"$@\" >cancelled");
        standIn(
                "squeue",
                "state=PENDING; [ ! -e cancelled ] || state=CANCELLED; grep -n '' names | sed \"s/:/|$state|0|0:00||Resources|/\"");
        Path login = Cli.file(
                folder, "login.yaml", "{orchestrator: local, nodes: login, env: {PATH: '" + folder + ":$PATH'}}");

        Cli run = Cli.run(
                "submit",
                "--cluster",
                login,
                "--cvs=cvs",
                "--out",
                folder.resolve("p"),
                "--wait",
                "--wait-timeout=1ms",
                QUICKSTART);

        assertThat(run.exitCode()).as(run.err()).isEqualTo(3);
        assertThat(run.err()).contains("not over after 1ms: 1 is PENDING (Resources), 2 is PENDING");
        assertThat(run.out()).containsPattern("quickstart +1 +CANCELLED .* ERROR");
        assertThat(folder.resolve("cancelled")).hasContent("--quiet 2 1");
    }

    @Test
    void theJobsClusterFileSaysWhatItIsForOutsideAnAllocation() {
        Cli run = Cli.run("run", QUICKSTART, "--cluster", Cli.ROOT.resolve("examples/clusters/slurm.yaml"));

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains("slurm.yaml:3", "works inside an allocation", "--job-cluster");
    }

    @Test
    void anEarlierPipelineTakesNoOptionOfANewOne() {
        assertThat(Cli.run("submit", "--report", folder, "-N4"))
                .isEqualTo(new Cli(2, "", "--nodes describes a new pipeline, so it needs suites\n"));
    }

    @Test
    void aFolderThatIsNoPipelinesIsRefused() {
        Cli run = Cli.run("submit", "--report", folder);

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains("is not the folder of a pipeline");
    }

    /** A command of Slurm's, which keeps its state in the test's folder. */
    private void standIn(String name, String script) throws IOException {
        Path file = Files.writeString(folder.resolve(name), "#!/usr/bin/env bash\ncd \"${0%/*}\"\n" + script + "\n");
        assertThat(file.toFile().setExecutable(true)).isTrue();
    }
}
