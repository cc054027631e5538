package dev.cvs.rccl.internal.run;

import static java.util.stream.Collectors.joining;

import dev.cvs.Shell;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Ranks;
import dev.cvs.rccl.RcclConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How Open MPI, UCX and NCCL are told which network to use. */
record Network(RcclConfig config, boolean ucx) {
    private static final String READY = "cvs-rccl-ucx";

    /** Lines for the checks before the launch. They come before the environment script, which mpirun does not source. */
    static String probe(RcclConfig config) {
        String info = config.mpiDir()
                .map(dir -> Shell.path(Ranks.mpiHome(dir) + "/bin/ompi_info"))
                .orElse("ompi_info");
        String hasUcx = "[[ $(" + info + " 2>/dev/null) == *'pml: ucx'* ]]";
        return switch (config.pml().orElse(RcclConfig.Pml.OB1)) {
            case UCX ->
                hasUcx + " || { echo 'pml is ucx, but ompi_info does not list it' >&2; exit 1; }\necho " + READY + "\n";
            case AUTO ->
                (config.hcas().isEmpty() ? "compgen -G '/sys/class/infiniband/*' >/dev/null && " : "") + hasUcx
                        + " && echo " + READY + "\n";
            case OB1 -> "";
        };
    }

    static Network chosen(RcclConfig config, List<ExecResult> probes) {
        return new Network(
                config, probes.stream().allMatch(probe -> probe.stdout().lines().anyMatch(READY::equals)));
    }

    String pml() {
        return ucx ? "ucx" : "ob1";
    }

    /** The user's own parameters win. */
    Map<String, String> mca() {
        Map<String, String> mca = new LinkedHashMap<>();
        config.pml().ifPresent(asked -> mca.put("pml", pml()));
        config.tcpInterface()
                .ifPresent(name ->
                        Stream.of("btl_tcp_if_include", "oob_tcp_if_include").forEach(key -> mca.put(key, name)));
        mca.putAll(config.mca());
        return mca;
    }

    Map<String, String> env() {
        Map<String, String> env = new LinkedHashMap<>();
        // Without the equals sign NCCL takes a name as a prefix, and mlx5_1 would bring in mlx5_10.
        config.tcpInterface().ifPresent(name -> env.put("NCCL_SOCKET_IFNAME", "=" + name));
        if (!config.hcas().isEmpty()) {
            env.put("NCCL_IB_HCA", "=" + String.join(",", config.hcas()));
        }
        if (ucx) {
            env.put("UCX_UNIFIED_MODE", "y");
            config.ucxTls().ifPresent(transports -> env.put("UCX_TLS", transports));
            if (!config.hcas().isEmpty()) {
                env.put(
                        "UCX_NET_DEVICES",
                        config.hcas().stream()
                                .map(hca -> hca.contains(":") ? hca : hca + ":1")
                                .collect(joining(",")));
            }
        }
        return env;
    }
}
