package dev.cvs.ops;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.result.Finding;
import dev.cvs.result.Inventory;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.testkit.FakeJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AcceptanceTest {
    private static final String NODES = "n[1-3]";

    @TempDir
    Path folder;

    private GpuServers servers(GpuServers.Build build) {
        return new GpuServers(folder, NODES).add(NODES, build);
    }

    private static Acceptance quick(GpuServers servers) {
        return Acceptance.on(servers.cluster).withLevel(Acceptance.Level.QUICK);
    }

    private static RunResult run(Acceptance acceptance) {
        return acceptance.run(acceptance.plan());
    }

    private static List<String> faults(RunResult result) {
        return result.jobs().stream()
                .flatMap(job -> job.findings().stream())
                .filter(Finding::blocks)
                .map(finding -> finding.verdict() + " " + finding.message())
                .distinct()
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nvidia | QUICK | compute links collectives
            nvidia | FULL | compute burn-in links rails pairs collectives training
            amd | STANDARD | compute burn-in link-pairs links rails pairs collectives training
            """)
    void aHealthyClusterPasses(String vendor, Acceptance.Level level, String jobs) {
        RunResult result =
                run(Acceptance.on(servers(GpuServers.Build.of(vendor)).cluster).withLevel(level));

        assertThat(faults(result)).isEmpty();
        assertThat(result.verdict()).isEqualTo(Verdict.PASS);
        assertThat(result.jobs().stream().map(JobResult::name).collect(joining(" ")))
                .isEqualTo("system gpus rail-rates " + jobs);
        assertThat(result.facts().get("job rail-rates")).contains("8 rails of 400 Gb/s");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nvidia | gpu | gpu.count is 7
            amd | gpu | gpu.count is 7
            nvidia | lanes | has 8 PCIe lanes
            amd | lanes | has 8 PCIe lanes
            nvidia | rails | runs at 200 Gb/s, not 400
            amd | rails | runs at 200 Gb/s, not 400
            nvidia | rail | there are 7 RDMA ports, not 8
            nvidia | link | gpu_links is 17
            amd | link | gpu_links is 6
            nvidia | power | gpu_power_limit is 350
            amd | matmul | gpu_matmul is 300
            nvidia | memory | gpu_memory_bandwidth is 1200
            nvidia | half the board | gpu.count is 4
            """)
    void aFaultThatAllNodesShareFailsThemAllForThatReason(String vendor, String fault, String reason) {
        GpuServers.Build build = GpuServers.Build.of(vendor);
        switch (fault) {
            case "gpu" -> build.gpus--;
            case "lanes" -> build.lanes /= 2;
            case "rails" -> build.railRate /= 2;
            case "rail" -> build.rails--;
            case "link" -> build.links--;
            case "power" -> build.watts /= 2;
            case "matmul" -> build.tflops /= 2;
            case "memory" -> build.memoryRate = 1200;
            default -> {
                build.gpus = 4;
                build.switches = true;
            }
        }

        RunResult result = run(quick(servers(build)));

        assertThat(result.failedNodes()).containsExactly("n1", "n2", "n3");
        assertThat(faults(result)).isNotEmpty().allMatch(message -> message.matches("FAIL .*" + reason + ".*"));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4, 7})
    void aNodeThatHasLostGpusStaysWithItsPeersAndIsNamedAlone(int left) {
        GpuServers.Build broken = GpuServers.Build.of("nvidia");
        broken.gpus = left;

        RunResult result = run(
                quick(new GpuServers(folder, NODES).add("n1", broken).add("n[2-3]", GpuServers.Build.of("nvidia"))));

        assertThat(result.nodes().values()).containsExactly(Verdict.FAIL, Verdict.PASS, Verdict.PASS);
    }

    @Test
    void aNodeThatSlowsTheCollectiveIsLocated() {
        GpuServers servers = new GpuServers(folder, "n[1-5]").add("n[1-5]", GpuServers.Build.of("nvidia"));
        servers.cluster.job("rccl", FakeJob.ok().measure("peak_bus_bw", 330).measureOn("n4", "peak_bus_bw", 150));

        RunResult result = run(Acceptance.on(servers.cluster));

        assertThat(result.failedNodes()).containsExactly("n4");
        assertThat(result.nodesThatAre(Verdict.PASS)).hasSize(4);
    }

    @Test
    void unlikeNodesAreHeldToTheirOwnKind() {
        GpuServers servers = new GpuServers(folder, "n[1-6]")
                .add(NODES, GpuServers.Build.of("nvidia"))
                .add("n[4-6]", GpuServers.Build.of("amd"));

        RunResult result = run(quick(servers));

        assertThat(faults(result)).isEmpty();
        assertThat(result.jobs())
                .filteredOn(job -> job.name().equals("group2-compute"))
                .singleElement()
                .satisfies(job -> assertThat(job.nodes()).containsOnlyKeys("n4", "n5", "n6"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"guest", "small board", "partitioned", "unknown"})
    void healthyNodesThatTheCatalogueDoesNotFitPass(String kind) {
        GpuServers.Build build = GpuServers.Build.of("nvidia");
        build.gpus = kind.equals("guest") ? 2 : kind.equals("small board") ? 4 : 8;
        build.virtual = kind.equals("guest");
        build.rails = build.gpus;
        build.partitioned = kind.equals("partitioned");
        if (kind.equals("unknown")) {
            build.model = "NVIDIA Z1";
            build.nic = "0x9999";
            build.railRate = 100;
        }
        if (build.gpus == 8) {
            build.tflops = 100;
        }

        RunResult result = run(quick(servers(build)));

        assertThat(faults(result)).isEmpty();
        assertThat(result.facts().get("job gpus").contains("compared with each other"))
                .isEqualTo(build.gpus == 8);
    }

    @Test
    void anUnknownGpuIsHeldToWhatItSaysOfItself() {
        GpuServers.Build build = GpuServers.Build.of("nvidia");
        build.model = "NVIDIA Z1";
        build.lanes = 8;

        assertThat(faults(run(quick(servers(build)))))
                .isNotEmpty()
                .allMatch(message -> message.contains("has 8 PCIe lanes"));
    }

    @Test
    void whatCannotBeTestedIsAnErrorThatSaysWhatToInstallAndTheRestRuns() {
        GpuServers.Build build = GpuServers.Build.of("nvidia");
        build.tools.removeAll(List.of("torch", "ib_write_bw"));

        RunResult result = run(Acceptance.on(servers(build).cluster));

        assertThat(result.nodes().values()).containsOnly(Verdict.ERROR);
        assertThat(faults(result))
                .hasSize(3)
                .anyMatch(message -> message.contains("install PyTorch"))
                .anyMatch(message -> message.contains("install perftest"));
        assertThat(result.jobs())
                .filteredOn(job -> job.verdict() == Verdict.PASS)
                .extracting(JobResult::name)
                .contains("burn-in", "pairs", "collectives");
    }

    @Test
    void aSilentNodeIsAnErrorAndTheOthersAreTested() {
        GpuServers servers = servers(GpuServers.Build.of("amd"));
        servers.cluster.cutOff("n3", Duration.ZERO);

        assertThat(quick(servers).inventory().trouble())
                .extracting(Finding::node)
                .containsExactly(Optional.of("n3"));
        assertThat(run(quick(servers)).nodes().values()).containsExactly(Verdict.PASS, Verdict.PASS, Verdict.ERROR);
    }

    @Test
    void aUsersEntryComesBeforeTheCatalogues() throws IOException {
        GpuServers.Build build = GpuServers.Build.of("nvidia");
        build.railRate = 200;
        Acceptance acceptance = quick(servers(build));
        Path file =
                Files.writeString(folder.resolve("own.yaml"), "nics: [{name: NDR200, match: RAIL, rate_gbps: 200}]");

        assertThat(run(acceptance.withHardware(file)).verdict()).isEqualTo(Verdict.PASS);
        Files.writeString(file, "nics:\n  - {name: X, match: '(', rate_gbps: 200}");
        assertThatThrownBy(() -> acceptance.withHardware(file))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("own.yaml:2", "regular expression");
    }

    @ParameterizedTest
    @ValueSource(strings = {"nvidia", "amd"})
    void theInventoryTakesOneRoundTripAndHealthJobsKeepIt(String vendor) {
        GpuServers servers = servers(GpuServers.Build.of(vendor));

        Inventory node = quick(servers).inventory().nodes().get("n2");

        assertThat(servers.cluster.commands()).hasSize(3);
        assertThat(node.ofKind("gpu").get(5).serial()).contains("n2-5");
        assertThat(node.ofKind("nic").get(5).details())
                .containsEntry("nearest_gpus", "0000:15:00")
                .containsEntry("rate_gbps", "400");
        assertThat(node.ofKind("nic").get(8).details()).doesNotContainKey("nearest_gpus");
        assertThat(node.ofKind("host").get(0).details())
                .containsEntry("threads", "112")
                .containsEntry("cpu", "Some CPU");
        JobResult health =
                RunResult.fromJson(run(quick(servers)).toJson()).jobs().get(1);
        assertThat(health.inventory().get("n2").parts()).isEqualTo(node.ofKind("gpu"));
    }

    @Test
    void aRateThatNothingCanJudgeIsAnError() {
        GpuServers.Build build = GpuServers.Build.of("nvidia");
        build.model = "NVIDIA Z1";
        build.gpus = build.rails = 1;

        RunResult result = run(quick(new GpuServers(folder, "n[1-2]").add("n[1-2]", build)));

        assertThat(result.jobs())
                .filteredOn(job -> job.verdict() != Verdict.PASS)
                .extracting(JobResult::name)
                .containsExactly("compute-rate", "collectives-rate");
        assertThat(result.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @ParameterizedTest
    @CsvSource({"true, FAIL", "false, ERROR"})
    void guestsThatAllLackHalfTheBoardDoNotPass(boolean switches, Verdict verdict) {
        GpuServers.Build build = GpuServers.Build.of(switches ? "nvidia" : "amd");
        build.virtual = true;
        build.switches = switches;
        build.gpus = 4;

        assertThat(run(quick(servers(build))).nodes().values()).containsOnly(verdict);
    }

    @Test
    void aCardThatIsBuiltForHalfTheRatePasses() {
        GpuServers.Build build = GpuServers.Build.of("nvidia");
        build.board = "MT_0000000844";
        build.railRate = 200;

        assertThat(run(quick(servers(build))).verdict()).isEqualTo(Verdict.PASS);
    }
}
