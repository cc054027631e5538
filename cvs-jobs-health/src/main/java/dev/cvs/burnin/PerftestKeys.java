package dev.cvs.burnin;

import com.google.common.collect.ImmutableMap;
import dev.cvs.jobs.internal.ExtraArgs;
import java.util.List;

/** The options of perftest that keys of a {@link PerftestConfig} stand for. */
final class PerftestKeys {
    /** Either the key or the option would be overridden, or the rails would not get their own addresses. */
    private static final ImmutableMap<String, String> KEYS_BY_OPTION = ImmutableMap.of(
            "-[di].*|--ib-(dev|port).*", "devices",
            "-p.*|--port(=.*)?", "port",
            "-[sa].*|--size.*|--all", "sizes",
            "-q.*|--qp(=.*)?", "queue_pairs",
            "-R|--rdma_cm", "rdma_cm");

    private PerftestKeys() {}

    static void refuseClashes(List<String> extraArgs) {
        ExtraArgs.refuseClashes(extraArgs, KEYS_BY_OPTION);
    }
}
