package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.result.Finding;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Four nodes with real OpenSSH and Open MPI. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class SshLabTest {
    static final String RCCL = """
            jobs:
              - type: rccl
                timeout: 2m
                env: {%s}
                config: {tests_dir: /mnt/bin, ranks_per_node: %d, min_size: 256KiB, max_size: 1MiB, iterations: 2, warmup_iterations: 1,
                         mca: {mpi_yield_when_idle: 1}, %s}
                thresholds: [{metric: peak_bus_bw, min: 0.003}]
            """;

    @TempDir
    Path folder;

    @AfterEach
    void nothingIsLeftBehind() {
        Lab.NODES.forEach(node -> Lab.control("restore", node));
        assertThat(Lab.leftovers()).isEmpty();
    }

    @Test
    void anRcclSuitePassesOnFourNodesAndEveryRankSourcesTheScript() throws IOException {
        Lab.NODES.forEach(
                node -> Lab.on(node, "rm -f /tmp/sourced; echo 'echo $CVS_NODE >>/tmp/sourced' >/tmp/env.sh"));

        Cli run = run(RCCL.formatted("", 2, "env_script: /tmp/env.sh, mpi_dir: /usr/bin"));

        assertThat(run.exitCode()).as(run.out()).isZero();
        assertThat(run.result(folder).nodesThatAre(Verdict.PASS)).isEqualTo(Lab.NODES);
        assertThat(folder.resolve("run/rccl/lab1.all_reduce-float.log"))
                .content()
                .containsPattern("Rank  7 .* lab4");
        // Once for the check before the launch, and once for each rank.
        assertThat(Lab.NODES)
                .isNotEmpty()
                .allMatch(node -> Lab.on(node, "cat /tmp/sourced").equals((node + "\n").repeat(3)));
    }

    @Test
    void aThrottledLinkFailsTheBandwidthLimitAndBlamesNobody() {
        Lab.control("throttle", "lab3", "10mbit");

        Cli run = run(RCCL.formatted("", 1, ""));

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.result(folder).jobs().get(0).findings())
                .filteredOn(Finding::blocks)
                .extracting(Finding::code)
                .containsOnly("threshold");
        assertThat(run.result(folder).nodesThatAre(Verdict.ERROR)).isEqualTo(Lab.NODES);
    }

    @Test
    void wrongDataFails() {
        Cli run = run(RCCL.formatted("STAND_IN_CORRUPT: 1", 1, ""));

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.result(folder).jobs().get(0).findings())
                .extracting(Finding::code)
                .contains("wrong-values");
    }

    @Test
    void aRankThatHangsFailsTheJobAndEveryRankIsEnded() {
        Lab.NODES.forEach(node -> Lab.on(node, "echo '[ \"$OMPI_COMM_WORLD_RANK\" != 2 ] || sleep 600' >/tmp/env.sh"));

        Cli run = run(RCCL.formatted("", 1, "env_script: /tmp/env.sh").replace("timeout: 2m", "idle_timeout: 4s"));

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.result(folder).jobs().get(0).findings())
                .extracting(Finding::code)
                .containsExactly("timeout");
        assertThat(Lab.NODES)
                .isNotEmpty()
                .allMatch(node ->
                        Lab.on(node, "pgrep -c 'orted|_perf|mpi' || true").equals("0\n"));
    }

    @Test
    void ranksThatAllLandOnOneMachineVetNobodyEvenOnASharedFileSystem() {
        List<Node> nodes = Lists.transform(
                Lab.cluster().nodes(),
                node -> Node.builder().from(node).peerAddress("lab1").build());
        Suite suite = Suite.read(Cli.file(folder, "suite.yaml", RCCL.formatted("", 1, "")));

        try (Orchestrator cluster = Orchestrator.open(Cluster.builder()
                .from(Lab.cluster())
                .nodes(nodes)
                .workDir("~/shared")
                .build())) {
            RunResult result = SuiteRunner.on(cluster).run(suite);

            assertThat(result.nodes().values()).containsOnly(Verdict.ERROR);
            assertThat(result.jobs()
                            .get(0)
                            .findings()
                            .get(0)
                            .evidence()
                            .orElseThrow()
                            .text())
                    .endsWith("was placed on lab1");
        }
    }

    @Test
    void aMissingMpiIsAnErrorNotAFault() {
        assertThat(run(RCCL.formatted("", 1, "mpi_dir: /nowhere")).exitCode()).isEqualTo(3);
    }

    @Test
    void aCommandFinishesOnThreeNodesAndNamesTheOneThatIsCutOff() {
        Lab.control("cut", "lab4");

        Cli run = run("jobs: [{type: command, config: {run: hostname}}]");

        assertThat(run.exitCode()).isEqualTo(3);
        assertThat(run.result(folder).nodes().values())
                .containsExactly(Verdict.PASS, Verdict.PASS, Verdict.PASS, Verdict.ERROR);
        assertThat(run.result(folder).jobs().get(0).findings())
                .extracting(Finding::code, Finding::node)
                .containsExactly(tuple("unreachable", Optional.of("lab4")));
        assertThat(folder.resolve("run/command/lab3.log")).hasContent("lab3");
    }

    @Test
    void aNodeThatIsCutOffDuringAJobIsAnErrorAndItsProcessEndsByItself() {
        Cluster impatient = Cluster.builder()
                .from(Lab.cluster())
                .connectTimeout(Duration.ofSeconds(2))
                .reconnectTimeout(Duration.ofSeconds(1))
                .build();
        JobSpec job = JobSpec.builder(
                        "j",
                        new CommandJobFactory(),
                        CommandConfig.builder()
                                .run("[ $CVS_NODE != lab2 ] || sleep 600")
                                .build())
                .timeout(Duration.ofSeconds(8))
                .build();
        RunListener cutter = new RunListener() {
            @Override
            public void jobPolled(JobSpec polled, String status, Duration elapsed) {
                Lab.control("cut", "lab2");
            }
        };

        try (Orchestrator cluster = Orchestrator.open(impatient)) {
            RunResult result = SuiteRunner.on(cluster).withListener(cutter).run(Suite.of("s", List.of(job)));

            assertThat(result.verdict()).isEqualTo(Verdict.ERROR);
            assertThat(result.nodesThatAre(Verdict.ERROR)).containsExactly("lab2");
        }
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Lab.on("lab2", "pgrep -c sleep || true").equals("0\n"));
        Lab.on("lab2", "rm -r /tmp/cvs-2300/j-*");
    }

    @ParameterizedTest
    @ValueSource(ints = {600_000, 50_000_000})
    void aPayloadReachesEveryNodeIntact(int size) throws IOException {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);

        assertThat(Cli.run(
                                "copy",
                                "--cluster",
                                Lab.clusterFile(),
                                Files.write(folder.resolve("payload"), content),
                                "/tmp/")
                        .exitCode())
                .isZero();

        assertThat(Lab.NODES)
                .isNotEmpty()
                .allSatisfy(node -> assertThat(Lab.on(node, "sha256sum </tmp/payload; rm /tmp/payload"))
                        .startsWith(Hashing.sha256().hashBytes(content).toString()));
    }

    @Test
    void anUploadToAFullDiskLeavesTheOldFileAndNoPieces() throws IOException {
        Lab.on(
                "lab2",
                "mkdir -p /tmp/small && mount -t tmpfs -o size=64k,mode=777 tmpfs /tmp/small && echo old >/tmp/small/f");
        try (Orchestrator cluster = Orchestrator.open(Lab.cluster())) {
            ExecResult result = cluster.on(List.of("lab2"))
                    .upload(Files.write(folder.resolve("f"), new byte[100_000]), "/tmp/small/f")
                    .get(0);

            assertThat(result.describe()).startsWith("could not be run").contains("is the disk full?");
            assertThat(Lab.on("lab2", "ls -A /tmp/small; cat /tmp/small/f")).isEqualTo("f\nold\n");
        } finally {
            Lab.on("lab2", "umount /tmp/small");
        }
    }

    @Test
    void aRocmCvsClusterFileWorks() {
        Path file = Cli.file(folder, "cluster.json", """
                {"username": "tester", "priv_key_file": "%s/id", "known_hosts": "%s/known_hosts", "env_vars": {"PATH": "/mnt/bin:$PATH"},
                 "node_dict": {"10.77.0.11": {"vpc_ip": "lab1"}, "10.77.0.12": {"vpc_ip": "lab2"}}}
                """.formatted(Lab.folder(), Lab.folder()));
        Path suite = Cli.file(folder, "suite.yaml", RCCL.formatted("", 1, "").replace("tests_dir: /mnt/bin,", ""));

        assertThat(Cli.run("run", suite, "--cluster", file, "--out", folder.resolve("run"))
                        .out())
                .contains("PASS 10.77.0.11,10.77.0.12", "Verdict: PASS");
    }

    private Cli run(String suite) {
        return Cli.run(
                "run",
                Cli.file(folder, "suite.yaml", suite),
                "--cluster",
                Lab.clusterFile(),
                "--out",
                folder.resolve("run"),
                "--json");
    }
}
