package dev.cvs.health.internal.translate;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.cvs.ByteSize;
import dev.cvs.translate.Section;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Translates the {@code preflight} block of ROCm CVS. What is switched off there is passed over without a word. */
final class RocmPreflight {
    private static final double GIB = 1 << 30;
    private static final double MIB = 1 << 20;

    private final Section file;
    private final Section preflight;
    private final HealthConfigDraft health = new HealthConfigDraft();
    private final List<Map<String, Object>> gates = new ArrayList<>();

    RocmPreflight(Section file) {
        this.file = file;
        preflight = file.section("preflight");
    }

    List<Map<String, Object>> jobs() {
        health.put("sudo", true);
        Section node = preflight.section("node_check");
        if (node.value("enabled", Boolean.class).orElse(true)) {
            health.check("gpu")
                    .put("count", node.value("gpus_per_node", Integer.class).orElse(4));
            health.check("gpu").put("idle", false);
            health.copy(node, "expected_rocm_version", String.class, "platform", "rocm");
            health.check("kernel-log");
        }
        Section connectivity = preflight.section("connectivity_check");
        rdma(connectivity.section("rdma"), node);
        node.keys().stream()
                .filter(key -> key.matches("gpus_per_node|expected_rocm_version"))
                .forEach(node::text);
        fabric(connectivity.section("ifoe"));
        smoke(preflight.section("node_smoke"));
        switchedOff(preflight.section("tier3_info"), "connectivity_mode", "skip", "Primus's report is not made");
        preflight.drop("reporting", "reports go into the run folder; see --out");
        preflight.section("debug").textsByKey();
        if (health.isEmpty()) {
            file.refuse("preflight", "everything that can be honoured is switched off, so nothing would be checked");
        }
        return Stream.concat(Stream.of(health.job()), gates.stream()).toList();
    }

    private void rdma(Section rdma, Section legacy) {
        List<String> devices =
                rdma.keys().contains("interfaces") ? rdma.texts("interfaces") : legacy.texts("rdma_interfaces");
        Optional<Integer> gid =
                rdma.value("gid_index", Integer.class).or(() -> legacy.value("gid_index", Integer.class));
        String mode = rdma.text("connectivity_mode").orElse("basic");
        if (!devices.isEmpty() || !mode.equals("skip")) {
            health.check("rdma").put("devices", devices);
            health.check("rdma").put("gid_index", gid.orElse(3));
        }
        if (mode.equals("skip")) {
            rdma.textsByKey();
            return;
        }
        Map<String, Object> job = new LinkedHashMap<>(
                ImmutableMap.of("name", "rdma-connectivity", "type", "perftest", "needs", HealthConfigDraft.NAME));
        job.put("config", ImmutableMap.of("tests", "ib-write-bw", "devices", devices, "gid_index", gid.orElse(3)));
        if (mode.equals("full_mesh")) {
            job.put("locate", ImmutableMap.of("metric", "bandwidth", "exhaustive", true));
        }
        gates.add(job);
    }

    private static void fabric(Section ifoe) {
        if (ifoe.value("fabric_checks", Boolean.class).orElse(false)) {
            ifoe.leaveUnchecked("fabric_checks", "the MI4xx fabric is not checked");
        }
        switchedOff(ifoe.section("l2ping"), "enabled", "false", "the MI4xx fabric is not checked");
        switchedOff(ifoe.section("transferbench"), "enabled", "false", "add a transferbench job");
    }

    private static void switchedOff(Section section, String key, String off, String why) {
        if (!Ascii.equalsIgnoreCase(section.text(key).orElse(off), off)) {
            section.leaveUnchecked(key, why);
        }
        section.textsByKey();
    }

    /** Primus is not run, but our checks take its limits. */
    private void smoke(Section smoke) {
        if (smoke.text("connectivity_mode").orElse("skip").equals("skip")) {
            smoke.textsByKey();
            return;
        }
        Map<String, Object> gpu = health.check("gpu");
        gpu.put("count", smoke.value("gpus_per_node", Integer.class).orElse(8));
        gpu.put("idle", !smoke.value("allow_foreign_procs", Boolean.class).orElse(false));
        gpu.put("allowed_processes", words(smoke, "allowed_procs"));
        Map<String, Object> host = health.check("host");
        host.put("min_memlock", bytes(smoke, "ulimit_l_min_gb", 32, GIB));
        host.put("min_shm", bytes(smoke, "shm_min_gb", 8, GIB));
        host.put("tools", words(smoke, "require_tools"));
        health.copy(smoke, "expected_rdma_nics", Integer.class, "rdma", "active_ports");
        if (!smoke.value("skip_dmesg", Boolean.class).orElse(false)) {
            health.check("kernel-log");
        }
        Optional<String> python = smoke.text("venv_activate").map(path -> path.replaceFirst("activate$", "python"));
        python.ifPresent(path -> health.put("python", path));
        health.check("gpu-compute");
        if (smoke.value("tier2_perf", Boolean.class).orElse(false)) {
            health.check("gpu-compute").put("size", 8192);
            health.check("gpu-compute")
                    .put(
                            "min_tflops",
                            smoke.value("gemm_tflops_min", Double.class).orElse(600.0));
            Map<String, Object> config = ImmutableMap.of(
                    "topology",
                    "intranode",
                    "size",
                    bytes(smoke, "rccl_size_mb", 64, MIB),
                    "python",
                    python.orElse("python3"));
            Map<String, Object> gate = health.gate(
                    "rccl",
                    config,
                    "bus_bw",
                    smoke.value("rccl_gbs_min", Double.class).orElse(100.0));
            smoke.value("rccl_timeout_sec", Integer.class)
                    .ifPresent(seconds ->
                            gate.put("timeout", Duration.ofSeconds(seconds).plusMinutes(2)));
            gates.add(gate);
        } else {
            Stream.of("gemm_tflops_min", "hbm_gbs_min", "rccl_gbs_min", "rccl_size_mb", "rccl_timeout_sec")
                    .forEach(smoke::text);
        }
    }

    private static ByteSize bytes(Section section, String key, double usual, double unit) {
        double count = section.value(key, Double.class).orElse(usual);
        if (count < 0) {
            section.refuse(key, "it cannot be negative");
        }
        return new ByteSize(Math.round(Math.abs(count) * unit));
    }

    private static List<String> words(Section section, String key) {
        return section.texts(key).stream()
                .flatMap(Splitter.on(',').trimResults().omitEmptyStrings()::splitToStream)
                .toList();
    }
}
