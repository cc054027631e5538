package dev.cvs.health;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import dev.cvs.Plugins;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import dev.cvs.translate.Translation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The facts in the corpus's indexes, from real output that other people have published. */
@EnabledIfEnvironmentVariable(named = "CVS_CORPUS", matches = ".+")
class HealthCorpusTest {
    @TempDir
    Path folder;

    private static Path corpus(String name) {
        return Path.of(System.getenv("CVS_CORPUS"), name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            amd-smi/list-mi300x-vf-27.0.json | PASS | 1 | | | gpu-addresses | 0000:83:00
            amd-smi/list-rocm6.3.txt | PASS | 2 | | | gpu-addresses | 0000:23:00, 0000:26:00
            amd-smi/static-mi300x-vf-27.0.json | PASS | 1 | gpu_memory_total | 196288 | gpu-driver | 7.1.3.31500000
            amd-smi/static-mi300x-vf-27.0.json | PASS | 1 | gpu_pcie_max_width | 16 | gpu-model | AMD Instinct MI300X VF
            amd-smi/static-mi300a.txt | PASS | 4 | gpu_power_limit | 550 | gpu-model | MI300A
            amd-smi/metric-4gpu-loaded.json | PASS | 4 | gpu_temperature | 80 | |
            amd-smi/metric-4gpu-loaded.json | PASS | 4 | gpu_memory_temperature | 82 | |
            amd-smi/metric-4gpu-loaded.json | PASS | 4 | gpu_memory_total | 32624 | |
            amd-smi/metric-rx6600-bare-array.json | PASS | 1 | gpu_temperature | 37 | |
            amd-smi/metric-rx6600-bare-array.json | PASS | 1 | gpu_power | 6 | |
            amd-smi/metric-rx6600-bare-array.json | PASS | 1 | gpu_pcie_width | 8 | |
            amd-smi/metric-rx6600-bare-array.json | PASS | 1 | gpu_ecc_uncorrected | 0 | |
            rocm-smi/mi100-rocm571.json | PASS | 6 | gpu_temperature | 35 | gpu-driver | 6.2.4
            rocm-smi/mi100-rocm571.json | PASS | 6 | gpu_edge_temperature | 33 | |
            rocm-smi/mi100-rocm602.json | PASS | 4 | gpu_power | 44 | gpu-driver | 6.3.6
            rocm-smi/vega-20-wks-gl-xe.json | PASS | 1 | gpu_temperature | 38 | gpu-driver | 5.9.17
            rocm-smi/concise-mi355x.txt | PASS | 8 | gpu_temperature | 45 | |
            rocm-smi/concise-mi355x.txt | PASS | 8 | gpu_power | 288 | |
            rocm-smi/concise-mi355x.txt | PASS | 8 | gpu_memory_used | 17 | |
            nvidia-smi/q-8xh100-power-brake.txt | FAIL | 8 | gpu_temperature | 32 | gpu-model | NVIDIA H100 80GB HBM3
            nvidia-smi/q-8x4090-unknown-error.txt | ERROR | 8 | gpu_temperature | 27 | gpu-driver | 535.154.05
            nvidia-smi/q-h200-mig-590.txt | PASS | 1 | gpu_temperature | 28 | gpu-driver | 590.48.01
            nvidia-smi/qx-a100-mig-v12.xml | PASS | 1 | gpu_power | 67.03 | gpu-model | NVIDIA A100-SXM4-80GB
            nvidia-smi/qx-t4.xml | PASS | 1 | gpu_temperature | 40 | gpu-driver | 515.105.01
            nvidia-smi/qx-rtx4000-v13.xml | PASS | 1 | gpu_power | 8.81 | gpu-driver | 595.84
            nvidia-smi/query-8xh100.csv | PASS | 8 | gpu_temperature | 26 | gpu-driver | 535.161.07
            nvidia-smi/query-h200-all-fields.csv | PASS | 1 | gpu_temperature | 28 | gpu-model | NVIDIA H200
            lspci/h100-cx7-vvv.txt | PASS | 1 | gpu_pcie_speed | 32 | gpu-addresses | 0000:19:00
            """)
    void gpus(String file, Verdict verdict, double count, String metric, Double highest, String fact, String value) {
        Saved saved = Saved.file(corpus(file), "gpu");

        assertThat(saved.verdict()).as("%s", saved.blocking()).isEqualTo(verdict);
        assertThat(saved.values("gpu_count")).containsExactly(count);
        assertThat(metric == null ? null : saved.max(metric)).isEqualTo(highest);
        assertThat(fact == null ? null : saved.fact(fact)).isEqualTo(value);
    }

    @Test
    void eachFaultyGpuIsNamed() {
        assertThat(Saved.file(corpus("nvidia-smi/q-8xh100-power-brake.txt"), "gpu")
                        .blocking())
                .hasSize(8)
                .allMatch(message ->
                        message.matches("GPU \\d \\(0000:..:00\\) is throttled: hw slowdown.*power brake.*"));
        assertThat(Saved.file(corpus("nvidia-smi/q-8x4090-unknown-error.txt"), "gpu")
                        .blocking())
                .hasSize(8)
                .allMatch(message -> message.contains("Unknown Error"));
        assertThat(Saved.file(corpus("nvidia-smi/q-truncated.txt"), "gpu").blocking())
                .singleElement()
                .asString()
                .contains("cut short");
        assertThat(Saved.file(
                                corpus("nvidia-smi/qx-rtx4000-v13.xml"),
                                "gpu",
                                "gpu.idle=true",
                                "gpu.max_memory_used=50%")
                        .blocking())
                .hasSize(2)
                .anyMatch(message -> message.endsWith("in use by python (pid 4937)"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            xid119-ctime.log | FAIL | {xid-119=5}
            xid13-43-decode-iso.log | FAIL | {xid-13=16, xid-43=1}
            xid-storm-syslog.log | FAIL | {xid-13=168, xid-45=29, xid-62=2}
            kmsg-nvswitch-benign.log | PASS | {}
            healthy-epyc-gpu-server.log | PASS | {}
            amdgpu-mi100-healthy-init.log | PASS | {}
            aer-corrected-syslog.log | PASS | {pcie-corrected=4}
            oom-system.log | FAIL | {oom=1, oom-kill=1}
            amdgpu-mi300a-page-fault.log | FAIL | {amdgpu-page-fault=1}
            amdgpu-mi300a-illegal-register.log | FAIL | {amdgpu-illegal-access=5, kernel-warning=1}
            amdgpu-mes-failed.log | FAIL | {amdgpu-error=3, amdgpu-mes=3, amdgpu-queue=3}
            amdgpu-mi50-ras-reset-failed.log | FAIL | {amdgpu-ras=2, amdgpu-ras-corrected=1, amdgpu-reset=1, amdgpu-reset-failed=1, gpu-init=1}
            mce-xeon-boot.log | FAIL | {mce=3}
            """)
    void kernelLogs(String file, Verdict verdict, String events) {
        Saved saved = Saved.file(corpus("dmesg/" + file), "kernel-log");

        assertThat(saved.events()).hasToString(events);
        assertThat(saved.verdict()).isEqualTo(verdict);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rdma/link-ionic.json | 4 | 4 |
            rdma/link-mlx5-one-down.txt | 10 | 9 | mlx5_9/1 is DOWN (DISABLED)
            ibstat/a100-all-active.txt | 9 | 9 |
            ibstat/h100-some-down.txt | 12 | 9 | is DOWN (DISABLED)
            ibstat/a100-ibpanic.txt | 8 | 8 | stat of IB device
            ibv_devinfo/mlx4-dual-port-down.txt | 4 | 2 | /2 is DOWN
            """)
    void ports(String file, double ports, double active, String fault) {
        Saved saved = Saved.file(corpus(file), "rdma");

        assertThat(saved.values("rdma_ports")).containsExactly(ports);
        assertThat(saved.values("rdma_active_ports")).containsExactly(active);
        assertThat(saved.verdict()).isEqualTo(fault == null ? Verdict.PASS : Verdict.FAIL);
        assertThat(saved.blocking()).allMatch(message -> message.contains(fault));
    }

    @Test
    void unusedPortsMayBeDownBesideEnoughFastOnes() {
        Path file = corpus("ibstat/h100-some-down.txt");

        assertThat(Saved.file(file, "rdma", "rdma.active_ports=8", "rdma.rate=400")
                        .verdict())
                .isEqualTo(Verdict.PASS);
        assertThat(Saved.file(file, "rdma", "rdma.active_ports=9", "rdma.rate=400")
                        .blocking())
                .containsExactly("mlx5_1/1 runs at 100 Gb/s, not 400");
    }

    @Test
    void onlyTheLinksOfGpusAndFastNicsAreJudged() {
        Saved saved = Saved.file(corpus("lspci/h100-cx7-vvv.txt"), "platform");

        assertThat(saved.verdict()).isEqualTo(Verdict.PASS);
        assertThat(Stream.of("pci_devices", "pci_gpus", "pci_links", "pci_downgraded_links", "acs_bridges")
                        .map(saved::max))
                .containsExactly(37.0, 1.0, 18.0, 6.0, 2.0);
        assertThat(Saved.file(corpus("lspci/h100-cx7-vvv.txt"), "platform", "platform.acs=false")
                        .blocking())
                .containsExactly("acs is on, not off");
    }

    @ParameterizedTest
    @CsvSource({"ethtool/ionic-pf.txt, 1, 607", "ethtool/virtio.txt, 1, 13", "rdma/statistic.json, 12, 54"})
    void counters(String file, int devices, double ofTheFirst) {
        Saved saved = Saved.file(corpus(file), "nic-counters");

        assertThat(saved.values("nic_counters")).hasSize(devices).startsWith(ofTheFirst);
        assertThat(saved.values("nic_errors")).containsOnly(0.0);
        assertThat(saved.verdict()).isEqualTo(Verdict.PASS);
    }

    /** A cut within a GPU or a port never passes. One between two of them cannot be seen in the formats left out. */
    @ParameterizedTest
    @CsvSource({
        "amd-smi/metric-4gpu-loaded.json, gpu",
        "amd-smi/static-mi300x-vf-27.0.json, gpu",
        "rocm-smi/mi100-rocm602.json, gpu",
        "rocm-smi/concise-mi355x.txt, gpu",
        "nvidia-smi/q-h200-mig-590.txt, gpu",
        "nvidia-smi/qx-t4.xml, gpu",
        "nvidia-smi/query-h200-all-fields.csv, gpu",
        "rdma/link-ionic.json, rdma",
        "ibstat/a100-all-active.txt, rdma",
        "rdma/statistic.json, nic-counters"
    })
    void outputThatIsCutDoesNotPass(String file, String check) throws IOException {
        String whole = Files.readString(corpus(file));
        for (int percent = 3; percent < 95; percent += 7) {
            Saved saved = Saved.text(folder, whole.substring(0, whole.length() * percent / 100), check);
            assertThat(saved.verdict()).as("cut at %s%%", percent).isEqualTo(Verdict.ERROR);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "amd-smi/static-mi300a.txt, gpu",
        "amd-smi/metric-4gpu-loaded.json, gpu",
        "rocm-smi/concise-mi355x.txt, gpu",
        "nvidia-smi/q-8xh100-power-brake.txt, gpu",
        "nvidia-smi/qx-t4.xml, gpu",
        "nvidia-smi/query-8xh100.csv, gpu",
        "dmesg/xid13-43-decode-iso.log, kernel-log",
        "dmesg/kmsg-nvswitch-benign.log, kernel-log",
        "ibstat/h100-some-down.txt, rdma",
        "rdma/link-mlx5-one-down.txt, rdma",
        "lspci/h100-cx7-vvv.txt, platform",
        "ethtool/virtio.txt, nic-counters"
    })
    void launchersAndEditorsChangeNothing(String file, String check) throws IOException {
        Saved plain = Saved.file(corpus(file), check);
        List<String> lines = Files.readAllLines(corpus(file));
        for (String form : List.of(
                " 3: %s\n", "gpu-07: %s \r\n", "[1,0]<stdout>:\033[1m%s\033[0m\n", "2026-01-02T03:04:05.678Z %s\n")) {
            Saved saved = Saved.text(folder, lines.stream().map(form::formatted).collect(joining()), check);
            assertThat(saved.blocking()).as(form).isEqualTo(plain.blocking());
            assertThat(Lists.transform(saved.result().measurements(), Measurement::value))
                    .isEqualTo(Lists.transform(plain.result().measurements(), Measurement::value));
        }
    }

    @Test
    void theFilesOfVetnodeAndRocmCvsLoad() throws IOException {
        try (Stream<Path> files = Files.list(corpus("vetnode-configs"))) {
            assertThat(files.filter(file -> file.toString().endsWith(".yaml")))
                    .hasSize(4)
                    .allSatisfy(file ->
                            assertThat(read(file).notes()).allMatch(note -> note.contains("nothing is installed")));
        }
        Translation platform = read(corpus("cvs-configs/platform/host_config.json"));
        assertThat(platform.notes()).isEmpty();
        assertThat(platform.yaml().orElseThrow())
                .contains("online_memory: 1.3T", "pci=realloc=off", "CP_MEC1", "count: 8");

        Path template = corpus("cvs-configs/preflight/preflight_config.json");
        assertThatThrownBy(() -> read(template)).hasMessageContaining("expected_rocm_version still has the template's");
        Path filled = Files.writeString(
                folder.resolve("preflight.json"), Files.readString(template).replace("<changeme>", "3"));
        assertThat(read(filled).notes()).singleElement().asString().contains("reporting is not honoured");
    }

    private static Translation read(Path file) {
        return Translation.read(file, Plugins.load(), Optional.empty());
    }
}
