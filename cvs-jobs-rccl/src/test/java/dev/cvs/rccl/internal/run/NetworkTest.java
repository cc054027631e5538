package dev.cvs.rccl.internal.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.Ranks;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.result.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The choice of UCX, by the real check in a real shell. */
class NetworkTest {
    @TempDir
    Path folder;

    private final RcclConfig.Builder config = RcclConfig.builder().addHcas("mlx5_0", "mlx5_1:2");

    @ParameterizedTest
    @CsvSource({"AUTO,ucx,ucx,ucx", "AUTO,ucx,cm,ob1", "UCX,ucx,ucx,ucx", "OB1,ucx,ucx,ob1"})
    void ucxIsUsedOnlyIfEveryNodeHasIt(RcclConfig.Pml asked, String first, String second, String chosen)
            throws IOException {
        Preflight.Report report = check(config.pml(asked), first, second);

        assertThat(report.findings()).isEmpty();
        assertThat(report.network().mca()).containsEntry("pml", chosen);
        assertThat(report.network().env().containsKey("UCX_NET_DEVICES")).isEqualTo(chosen.equals("ucx"));
    }

    @Test
    void aNodeWithoutTheUcxThatWasAskedForIsNamed() throws IOException {
        assertThat(check(config.pml(RcclConfig.Pml.UCX), "ucx", "cm").findings())
                .containsExactly(Finding.error("missing-tool", "pml is ucx, but ompi_info does not list it")
                        .on("b"));
    }

    @Test
    void theNetworkOverridesTheScriptAndTheSuiteOverridesBoth() {
        RcclConfig built = config.pml(RcclConfig.Pml.UCX)
                .ranksPerNode(8)
                .envScript("/env.sh")
                .tcpInterface("eth1")
                .ucxTls("rc")
                .build();

        Ranks ranks = Launch.all(built)
                .get(0)
                .ranks(NetworkOptions.asked(built, List.of()), Map.of("UCX_TLS", "tcp"), Optional.empty());

        assertThat(ranks.mca())
                .isEqualTo(Map.of(
                        "pml",
                        "ucx",
                        "pml_ucx_tls",
                        "any",
                        "pml_ucx_devices",
                        "any",
                        "btl_tcp_if_include",
                        "eth1",
                        "oob_tcp_if_include",
                        "eth1"));
        assertThat(ranks.command().script())
                .containsSubsequence(
                        "source /env.sh",
                        "NCCL_SOCKET_IFNAME",
                        "=eth1",
                        "=mlx5_0,mlx5_1:2",
                        "UCX_TLS=rc",
                        "mlx5_0:1,mlx5_1:2",
                        "UCX_TLS=tcp",
                        "exec ");
    }

    @ParameterizedTest
    @CsvSource({"eth1, btl, eth1", "eno1, btl,", "eth1, oob_tcp_if_exclude,"})
    void theDaemonsGetTheInterfaceIfAllNodesAgreeAndTheUserListsNone(String other, String parameter, String chosen) {
        NetworkOptions network = NetworkOptions.asked(
                        config.putMca(parameter, "x").build(), Node.list("a,b"))
                .answered(List.of(
                        ExecResult.ok("a", "cvs-interface eth1\n"),
                        ExecResult.ok("b", "cvs-interface " + other + "\n")));

        assertThat(network.mca().get("oob_tcp_if_include")).isEqualTo(chosen);
    }

    private Preflight.Report check(RcclConfig.Builder settings, String first, String second) throws IOException {
        Path bin = Files.createDirectories(folder.resolve("bin"));
        for (String program : List.of("ompi_info", "all_reduce_perf")) {
            String script = "#!/bin/sh\n[ $CVS_NODE = a ] && echo 'MCA pml: %s (v4)' || echo 'MCA pml: %s (v4)'\n"
                    .formatted(first, second);
            assertThat(Files.writeString(bin.resolve(program), script).toFile().setExecutable(true))
                    .isTrue();
        }
        for (String port : List.of("mlx5_0/ports/1", "mlx5_1/ports/2")) {
            Files.createDirectories(folder.resolve("sys/class/infiniband/" + port));
        }
        RcclConfig built =
                settings.mpiDir(folder.toString()).testsDir(bin.toString()).build();
        try (Orchestrator nodes = Orchestrator.open(Cluster.builder()
                .from(Cluster.local())
                .nodes(Node.list("a,b"))
                .workDir(folder.toString())
                .build())) {
            NetworkOptions asked = NetworkOptions.asked(built, nodes.nodes());
            return Preflight.read(
                    nodes.forJob("check", Map.of("CVS_SYSROOT", folder.toString()))
                            .exec(Preflight.command(asked, Map.of())),
                    asked);
        }
    }
}
