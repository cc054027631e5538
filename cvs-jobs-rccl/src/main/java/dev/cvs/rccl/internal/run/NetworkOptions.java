package dev.cvs.rccl.internal.run;

import static java.util.stream.Collectors.joining;

import dev.cvs.Shell;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Ranks;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.jobs.internal.NcclTransport;
import dev.cvs.rccl.RcclConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How Open MPI, UCX and NCCL are told which network to use.
 *
 * @param commonInterface the interface that leads to the other nodes, if it was looked for and has one name on all
 */
record NetworkOptions(RcclConfig config, List<Node> nodes, boolean ucx, Optional<String> commonInterface) {
    private static final String READY = "cvs-rccl-ucx";
    private static final String FUNCTIONS = NcclTransport.FUNCTIONS + Bundled.script(NetworkOptions.class, "mpi.sh");

    /** As far as it is known without asking the nodes. */
    static NetworkOptions asked(RcclConfig config, List<Node> nodes) {
        return new NetworkOptions(
                config, nodes, config.pml().equals(Optional.of(RcclConfig.Pml.UCX)), Optional.empty());
    }

    /** Lines for the checks before the launch. They come before the environment script, which mpirun does not source. */
    String probeMpi() {
        String hasUcx = "[[ $(" + program("ompi_info") + " 2>/dev/null) == *'pml: ucx'* ]]";
        return switch (config.pml().orElse(RcclConfig.Pml.OB1)) {
            case UCX ->
                hasUcx + " || { echo 'pml is ucx, but ompi_info does not list it' >&2; exit 1; }\necho " + READY + "\n";
            case AUTO ->
                (config.hcas().isEmpty() ? "compgen -G '/sys/class/infiniband/*' >/dev/null && " : "") + hasUcx
                        + " && echo " + READY + "\n";
            case OB1 -> "";
        };
    }

    /** Lines for those checks, to come after the environment. */
    String probeDevices() {
        Stream<String> interfaces = config.tcpInterface().stream()
                .flatMap(names -> Stream.of(names.split(",", -1)))
                .filter(name -> !name.contains("/"))
                .map(name -> "need_interface " + Shell.quote(name) + "\n");
        Stream<String> hcas = config.hcas().stream().map(hca -> "need_hca " + hca + "\n");
        return Stream.concat(interfaces, hcas).collect(joining())
                + (nodes.size() < 2 ? "" : FUNCTIONS + "survey_rdma\n")
                + chooseInterface()
                        .map(choose -> choose + " && answer interface \"$interface\"\n")
                        .orElse("");
    }

    NetworkOptions answered(List<ExecResult> probes) {
        List<Optional<String>> interfaces = probes.stream()
                .map(probe -> Preflight.answers(probe, "interface").findAny())
                .distinct()
                .toList();
        return new NetworkOptions(
                config,
                nodes,
                probes.stream().allMatch(probe -> probe.stdout().lines().anyMatch(READY::equals)),
                interfaces.size() == 1 ? interfaces.get(0) : Optional.empty());
    }

    /** Lines for each rank, to come after the environment. */
    String setUp() {
        return nodes.size() < 2
                ? ""
                : FUNCTIONS + chooseInterface().map(choose -> choose + "\n").orElse("") + "spare_rails "
                        + program("mpirun") + "\nwatch_nccl\n";
    }

    String pml() {
        return ucx ? "ucx" : "ob1";
    }

    /** The user's own parameters win. */
    Map<String, String> mca() {
        Map<String, String> mca = new LinkedHashMap<>();
        config.pml().ifPresent(asked -> mca.put("pml", pml()));
        if (ucx) {
            // Otherwise Open MPI takes UCX only on Mellanox cards, and fails on all others.
            Stream.of("pml_ucx_tls", "pml_ucx_devices").forEach(key -> mca.put(key, "any"));
        }
        config.tcpInterface()
                .ifPresent(name ->
                        Stream.of("btl_tcp_if_include", "oob_tcp_if_include").forEach(key -> mca.put(key, name)));
        if (Stream.concat(config.mca().keySet().stream(), config.mpirunArgs().stream())
                .noneMatch(word -> word.matches(".*if_(in|ex)clude.*"))) {
            commonInterface.ifPresent(name -> mca.put("oob_tcp_if_include", name));
        }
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
        // Left to itself, Open MPI may choose UCX.
        if (ucx || config.pml().isEmpty()) {
            config.ucxTls().ifPresent(transports -> env.put("UCX_TLS", transports));
        }
        if (ucx && !config.hcas().isEmpty()) {
            env.put(
                    "UCX_NET_DEVICES",
                    config.hcas().stream()
                            .map(hca -> hca.contains(":") ? hca : hca + ":1")
                            .collect(joining(",")));
        }
        return env;
    }

    /** Each node looks for itself, since the interface may have another name on each. */
    private Optional<String> chooseInterface() {
        if (nodes.size() < 2 || config.tcpInterface().isPresent()) {
            return Optional.empty();
        }
        return Optional.of("peer=%s; [ \"$CVS_NODE\" != %s ] || peer=%s; choose_interface \"$peer\" %s"
                .formatted(
                        Shell.quote(nodes.get(0).peerAddress()),
                        Shell.quote(nodes.get(0).name()),
                        Shell.quote(nodes.get(1).peerAddress()),
                        program("mpirun")));
    }

    private String program(String name) {
        return config.mpiDir()
                .map(dir -> Shell.path(Ranks.mpiHome(dir) + "/bin/" + name))
                .orElse(name);
    }
}
