package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fault location with real MPI traffic over throttled links. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class LocateLabTest {
    private static final String SUITE = """
            jobs:
              - type: rccl
                timeout: 2m
                config: {tests_dir: /mnt/bin, ranks_per_node: 1, min_size: 256KiB, max_size: 256KiB, iterations: 1, warmup_iterations: 0,
                         validate: false, pml: ob1, tcp_interface: eth0, mca: {mpi_yield_when_idle: 1}}
                locate: {metric: peak_bus_bw, tolerance: 30%}
            """;

    @TempDir
    Path folder;

    @AfterEach
    void nothingIsLeftBehind() {
        Lab.NODES.forEach(node -> Lab.control("restore", node));
        assertThat(Lab.leftovers()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lab1", "lab2", "lab3", "lab4"})
    void theThrottledNodeIsNamedAndNoOther(String slow) {
        // With every link limited, the figures depend on the links and hardly on how busy the machine is.
        Lab.NODES.forEach(node -> Lab.control("throttle", node, node.equals(slow) ? "4mbit" : "40mbit"));

        Cli run = Cli.run(
                "run",
                Cli.file(folder, "suite.yaml", SUITE),
                "--cluster",
                Lab.clusterFile(),
                "--out",
                folder.resolve("run"));

        RunResult result = RunResult.read(folder.resolve("run"));
        assertThat(run.exitCode()).as(run.out()).isEqualTo(1);
        assertThat(result.failedNodes()).as(run.out()).containsExactly(slow);
        assertThat(result.nodesThatAre(Verdict.PASS)).as(run.out()).hasSize(3);
    }
}
