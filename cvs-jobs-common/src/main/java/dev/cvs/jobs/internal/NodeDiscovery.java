package dev.cvs.jobs.internal;

import dev.cvs.internal.shared.Bundled;

/** Shell functions with which a job finds out, before its launch, what a node has. */
public final class NodeDiscovery {
    /** Defines {@code count_gpus}, which prints the number of GPUs that a process could use, without opening any. */
    public static final String COUNT_GPUS = Bundled.script(NodeDiscovery.class, "count-gpus.sh");

    /**
     * Defines {@code interface_towards HOST}, which prints the network interface that leads to the host, and fails if the
     * name is unknown or nothing leads there. Ask about another node: a node's own name often resolves to loopback.
     */
    public static final String FIND_INTERFACE = Bundled.script(NodeDiscovery.class, "find-interface.sh");

    private NodeDiscovery() {}
}
