package dev.cvs.health.internal.translate;

import com.google.common.collect.ImmutableMap;
import dev.cvs.translate.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Translates the {@code host} block of ROCm CVS, with the demands that it makes without a key. */
final class RocmPlatform {
    private RocmPlatform() {}

    static List<Map<String, Object>> jobs(Section host) {
        HealthConfigDraft health = new HealthConfigDraft();
        health.put("sudo", true);
        ImmutableMap.of(
                        "os_version", "os",
                        "kernel_version", "kernel",
                        "rocm_version", "rocm",
                        "bios_version", "bios",
                        "online_memory", "online_memory")
                .forEach((theirs, ours) -> health.copy(host, theirs, String.class, "platform", ours));
        Map<String, Object> platform = health.check("platform");
        List<String> bootOptions = new ArrayList<>(List.of("iommu=pt"));
        host.text("pci_realloc").ifPresent(mode -> bootOptions.add("pci=realloc=" + mode));
        platform.put("boot_options", bootOptions);
        platform.put("numa_balancing", false);
        platform.put("acs", false);
        platform.put("firmware", host.section("fw_dict").textsByKey());

        health.check("gpu").put("idle", false);
        health.copy(host, "gpu_count", Integer.class, "gpu", "count");
        health.copy(host, "gpu_pcie_speed", Double.class, "gpu", "pcie_speed");
        health.copy(host, "gpu_pcie_width", Integer.class, "gpu", "pcie_width");
        health.copy(host, "nic_pcie_speed", Double.class, "rdma", "pcie_speed");
        health.copy(host, "nic_pcie_width", Integer.class, "rdma", "pcie_width");
        if (host.text("nic_pcie_speed").or(() -> host.text("nic_pcie_width")).isPresent()) {
            // It looks only at the ports that are up.
            health.check("rdma").put("active_ports", 1);
        }
        health.check("kernel-log");
        return List.of(health.job());
    }
}
