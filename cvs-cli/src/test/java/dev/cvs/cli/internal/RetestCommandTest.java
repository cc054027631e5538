package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code --nodes}, {@code --failed-in}, {@code --only}, {@code --set} and {@code cvs status}. */
class RetestCommandTest {

    private static final String BANDWIDTH = """
            jobs:
              - name: bw
                type: command
                env: {SLOW: n2}
                config: {run: '[ $CVS_NODE = $SLOW ] && echo 50 || echo 100', metrics: {name: bw, pattern: '(.+)', better: higher}}
                thresholds: {metric: bw, outlier: 10%}
              - {name: elsewhere, type: command, nodes: n5, needs: bw, config: {run: 'true'}}
            """;

    @TempDir
    Path folder;

    private Cli run(String suite, String out, Object... more) {
        List<Object> arguments = new ArrayList<>(List.of(
                "run",
                Cli.file(folder, "suite.yaml", suite),
                "--json",
                "--out",
                folder.resolve(out),
                "--cluster",
                Cli.file(folder, "cluster.yaml", "{orchestrator: local, nodes: 'n[1-5]'}")));
        arguments.addAll(List.of(more));
        return Cli.run(arguments.toArray());
    }

    @Test
    void aRetestOfARetestIsStillHeldToTheFirstRunsPeers() {
        run(BANDWIDTH, "first");
        Cli still = run(BANDWIDTH, "still", "--failed-in", folder.resolve("first"));
        Cli mended = run(BANDWIDTH, "mended", "--failed-in", folder.resolve("still"), "--set", "bw.env.SLOW=none");

        assertThat(still.result(folder).nodes()).isEqualTo(Map.of("n2", Verdict.FAIL));
        assertThat(mended.result(folder).nodes()).isEqualTo(Map.of("n2", Verdict.PASS));
        assertThat(mended.exitCode()).isZero();
        assertThat(Cli.run("stop", folder.resolve("mended")).exitCode()).isZero();
        assertThat(run(BANDWIDTH, "again", "--failed-in", folder.resolve("mended"))
                        .err())
                .contains("no node failed");
    }

    @Test
    void withoutAnEarlierRunALoneNodeHasNoPeersAndDoesNotPass() {
        assertThat(run(BANDWIDTH, "alone", "--nodes", "n2").exitCode()).isEqualTo(ExitCode.ERROR);
        assertThat(run(BANDWIDTH, "stranger", "--nodes", "n9").err()).contains("the cluster lacks n9");
    }

    @Test
    void oneJobCanBeRunWithoutWhatItNeeds() {
        assertThat(run(BANDWIDTH, "only", "--only", "elsewhere").result(folder).jobs())
                .extracting(JobResult::name, JobResult::verdict)
                .containsExactly(tuple("elsewhere", Verdict.PASS));
        assertThat(run(BANDWIDTH, "typo", "--only", "elswhere").err()).contains("elsewhere");
        assertThat(run(BANDWIDTH, "vague", "--set", "timeout=1s").err()).contains("must begin with a job's name");
        assertThat(run(BANDWIDTH, "key", "--set", "bw.rn=true").err()).contains("--set bw.rn", "run");
    }

    @Test
    void statusTellsALiveRunFromAFinishedAndADeadOne() throws Exception {
        Path go = folder.resolve("go");
        Path out = folder.resolve("live");
        CompletableFuture<Cli> running = CompletableFuture.supplyAsync(() -> run(
                "jobs: [{name: wait, type: command, config: {run: 'until [ -e " + go + " ]; do sleep 0.1; done'}}]",
                "live"));
        await().untilAsserted(
                        () -> assertThat(Cli.run("status", out).out()).contains("is running", "wait  job 1 of 1"));
        assertThat(Cli.run("report", out).err()).contains("still going on");
        Path dead = Files.createDirectory(folder.resolve("dead"));
        Files.copy(out.resolve(RunResult.FILE_NAME), dead.resolve(RunResult.FILE_NAME));
        Files.createFile(go);
        running.get();

        assertThat(Cli.run("status", out, "--json").out()).contains("\"finished\"", "\"PASS\"");
        assertThat(Cli.run("status", dead)).satisfies(status -> {
            assertThat(status.out()).contains("is dead");
            assertThat(status.exitCode()).isEqualTo(ExitCode.ERROR);
        });
    }

    @Test
    void theNodesThatAStoppedRunNeverFinishedAreRetestedToo() {
        String suite = BANDWIDTH + "stop_at_first_fault: true\n";
        run(suite, "first");

        assertThat(run(suite, "again", "--failed-in", folder.resolve("first"))
                        .result(folder)
                        .nodes())
                .containsOnlyKeys("n2", "n5");
    }
}
