package dev.cvs.jobs.internal;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import dev.cvs.translate.Section;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The keys that ROCm CVS's training and inference files share. */
public final class RocmSettings {
    /** The variables that follow from a job's nodes. */
    public static final ImmutableSet<String> RANK_VARIABLES =
            ImmutableSet.of("NNODES", "NODE_RANK", "JAX_COORDINATOR_IP", "JAX_COORDINATOR_PORT", "JAX_PROCESS_INDEX");

    public static final String BROADCOM_LIBRARY = "/usr/lib/x86_64-linux-gnu/libibverbs/libbnxt_re-rdmav34.so";

    private RocmSettings() {}

    /** The job's key for the token. ROCm CVS reads the file where it runs. If it is not there, the nodes may have it. */
    public static Map<String, Object> token(Section section) {
        return section.text("hf_token_file")
                .<Map<String, Object>>map(path -> path.startsWith("/") && new File(path).isFile()
                        ? Map.of("hf_token", Map.of("file", path))
                        : Map.of("hf_token_file", path))
                .orElse(Map.of());
    }

    /** The job's {@code container}, from {@code container_image} and the keys beside it. */
    public static Map<String, Object> container(Section config) {
        Section settings = config.section("container_config");
        Map<String, Object> container = new LinkedHashMap<>();
        container.put("image", config.required("container_image"));
        config.text("container_name").ifPresent(name -> container.put("name", name));
        config.text("shm_size").ifPresent(size -> container.put("shm_size", size));
        container.put("gpus", "amd");
        container.put("rdma", true);
        container.put("ipc", "host");
        container.put("cap_add", List.of("SYS_PTRACE", "IPC_LOCK"));
        container.put("security_opt", List.of("seccomp=unconfined", "apparmor=unconfined"));
        container.put("devices", settings.texts("device_list"));
        container.put(
                "volumes",
                settings.section("volume_dict").textsByKey().entrySet().stream()
                        .map(volume -> volume.getKey() + ":" + volume.getValue())
                        .toList());
        container.put(
                "env",
                Maps.filterKeys(settings.section("env_dict").textsByKey(), name -> !RANK_VARIABLES.contains(name)));
        return container;
    }
}
