package dev.cvs.rccl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.ByteSize;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks before the launch and the ranks' script in a real shell, around a benchmark that logs as NCCL does. */
class LocalLaunchTest {
    @TempDir
    Path folder;

    private final RcclConfig.Builder config = RcclConfig.builder().maxSize(new ByteSize(4096));
    private final Map<String, String> env = new LinkedHashMap<>();

    @BeforeEach
    void twoNodesWithTwoGpusEach() throws IOException {
        write("table", Outputs.table("all_reduce", "float", 4));
        write("sys/class/infiniband/mlx5_0/ports/1/state", "4: ACTIVE\n");
        program("nvidia-smi", "count=GPUS_$CVS_NODE; seq -f 'GPU %g: H100' 1 \"${!count:-2}\"");
        program("mpirun", "while [ \"$1\" != bash ]; do shift; done; OMPI_COMM_WORLD_RANK=0 \"$@\" 2>&1 | cat");
        program("all_reduce_perf", """
                if [ "$NCCL_DEBUG" = INFO ] && [[ ${NCCL_DEBUG_SUBSYS:-INIT} == *INIT* ]]; then
                  for text in 'INFO cudaDriverVersion 12080' 'WARN a warning' "INFO Using network ${NET:-IB}" \\
                    "INFO Channel 0"{0,1}"/0 : 1[1] -> 2[0] [send] via NET/${NET:-IB}/0"; do
                    echo "a:7:7 [0] NCCL $text"
                  done >"${NCCL_DEBUG_FILE:-/dev/stdout}"
                fi
                cat "$CVS_SYSROOT/table"
                """);
        env.put("CVS_SYSROOT", folder.toString());
        env.put("PATH", folder.resolve("bin") + ":/usr/bin:/bin");
    }

    @Test
    void withNoKeyTheGpusAreCountedAndOnlyTheTellingLinesAreLogged() {
        JobResult result = run();

        assertThat(result.findings()).isEmpty();
        assertThat(result.nodes().values()).containsOnly(Verdict.PASS);
        assertThat(result.facts()).containsEntry("network", "IB");
        assertThat(folder.resolve("run/rccl/a.all_reduce-float.log"))
                .content()
                .containsOnlyOnce("via NET/IB")
                .contains("NCCL WARN a warning")
                .doesNotContain("cudaDriverVersion");
    }

    @ParameterizedTest
    @CsvSource({
        "NCCL_DEBUG, WARN, ACTIVE, ERROR",
        "NCCL_DEBUG, INFO, ACTIVE, ERROR",
        "NCCL_IB_DISABLE, 0, ACTIVE, ERROR",
        "NCCL_DEBUG, WARN, DOWN, ERROR",
        "NCCL_IB_DISABLE, 1, ACTIVE, PASS",
        "NCCL_NET, Socket, DOWN, PASS"
    })
    void tcpBetweenNodesWithRdmaPassesOnlyIfItWasAskedFor(String name, String value, String state, Verdict verdict)
            throws IOException {
        write("sys/class/infiniband/mlx5_0/ports/1/state", "4: " + state + "\n");
        env.putAll(Map.of("NET", "Socket", name, value));

        JobResult result = run();

        assertThat(result.verdict()).isEqualTo(verdict);
        assertThat(result.findings())
                .extracting(Finding::code)
                .isEqualTo(verdict == Verdict.PASS ? List.of() : List.of("tcp-fallback"));
    }

    @Test
    void theUsersOwnLogFileAndSubsystemsDoNotHideTheTransport() {
        env.putAll(Map.of(
                "NET", "Socket",
                "NCCL_DEBUG", "INFO",
                "NCCL_DEBUG_SUBSYS", "COLL",
                "NCCL_DEBUG_FILE", folder.resolve("own.log").toString()));

        assertThat(run().findings()).extracting(Finding::code).containsExactly("tcp-fallback");
        assertThat(folder.resolve("own.log")).content().contains("cudaDriverVersion", "Channel 01");
    }

    @Test
    void aStrictEnvironmentScriptChangesNothing() throws IOException {
        config.envScript(write("env.sh", "set -euo pipefail\ncheck() { :; }\n").toString());

        assertThat(run().verdict()).isEqualTo(Verdict.PASS);
    }

    @ParameterizedTest
    @CsvSource({"7, 8, a, FAIL", "4, 8, a, ERROR", "2, 0, b, ERROR", "0, 0, , ERROR"})
    void aNodeWithFewerGpusIsNamedAndNothingPasses(String first, String second, String node, Verdict verdict) {
        env.putAll(Map.of("GPUS_a", first, "GPUS_b", second));

        JobResult result = run();

        assertThat(result.nodes().values()).doesNotContain(Verdict.PASS);
        assertThat(result.findings()).singleElement().satisfies(finding -> {
            assertThat(finding.node().orElse(null)).isEqualTo(node);
            assertThat(finding.verdict()).isEqualTo(verdict);
        });
    }

    @Test
    void anInterfaceOrADeviceThatANodeLacksIsNamedByItsKey() {
        config.tcpInterface("lo,nope0");
        assertThat(run().findings())
                .extracting(Finding::message)
                .containsOnly("tcp_interface: there is no interface nope0");

        config.tcpInterface("lo").addHcas("mlx5_0:1", "mlx5_1");
        assertThat(run().findings()).extracting(Finding::message).containsOnly("hcas: there is no RDMA device mlx5_1");
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    private void program(String name, String script) throws IOException {
        assertThat(write("bin/" + name, "#!/bin/bash\n" + script + "\n")
                        .toFile()
                        .setExecutable(true))
                .isTrue();
    }

    private JobResult run() {
        JobSpec job = JobSpec.builder("rccl", new RcclJobFactory(), config.build())
                .env(env)
                .build();
        try (Orchestrator nodes = Orchestrator.open(Cluster.builder()
                .from(Cluster.local())
                .nodes(Node.list("a,b"))
                .workDir(folder.toString())
                .build())) {
            SuiteRunner runner = SuiteRunner.on(nodes);
            return (Files.exists(folder.resolve("run")) ? runner : runner.withRunFolder(folder.resolve("run")))
                    .run(Suite.of("s", List.of(job)))
                    .jobs()
                    .get(0);
        }
    }
}
