package dev.cvs.jobs.internal;

import dev.cvs.internal.shared.Bundled;

/** Shell functions with which a job finds out, before its launch, what a node has. */
public final class NodeDiscovery {
    /** Defines {@code gpu_paths cuda|rocm|all} and {@code find_rdma}, which need no tool. */
    public static final String SYSFS = Bundled.script(NodeDiscovery.class, "sysfs.sh");

    /** Defines {@code count_gpus}, and {@code sample_gpus}, which prints a {@link GpuSample}. */
    public static final String GPUS = SYSFS + Bundled.script(NodeDiscovery.class, "gpus.sh");

    /**
     * Defines {@code interface_towards HOST}, which prints the network interface that leads to the host, and fails if the
     * name is unknown or nothing leads there. Ask about another node: a node's own name often resolves to loopback.
     */
    public static final String FIND_INTERFACE = Bundled.script(NodeDiscovery.class, "find-interface.sh");

    /** To append to the path: where the makers' instructions and the clouds' images leave rccl-tests and nccl-tests. */
    public static final String COLLECTIVE_FOLDERS =
            ":/usr/local/rccl-tests/build:/opt/rccl-tests/build:/usr/local/nccl-tests/build:/opt/nccl-tests/build";

    private NodeDiscovery() {}
}
