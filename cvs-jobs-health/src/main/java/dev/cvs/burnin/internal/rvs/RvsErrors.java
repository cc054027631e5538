package dev.cvs.burnin.internal.rvs;

import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.burnin.internal.transferbench.TransferBenchErrors;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells RVS's error messages apart. It goes on after nearly all of them, and exits with 0. */
final class RvsErrors {
    private static final Pattern ERROR = Pattern.compile(
            "RVS-ERROR|^Error\\b|\\bERROR:|No supported GPUs|^Validation failed|\\(\\) failed.*!!!|^Got Status: ");
    private static final Pattern CONFIGURATION = Pattern.compile(
            "(?i)RVS-ERROR \\[CLI]|invalid '|invalid peers"
                    + "|^Invalid .*!!!|key '.*' was not found|Missing .*key|cannot be less than|must be |Error in get_all_"
                    + "|No devices match|no longer supports|Heuristic|block size not set|Set proper values|unknown transferbench_test");
    private static final Pattern UNAVAILABLE = Pattern.compile("memory allocation error|allocate_gpu_matrix_mem"
            + "|out of memory|^Got Status: 2 |No AMD compatible GPU|has no (?:SMI )?handle");
    private static final Pattern NO_PEERS = Pattern.compile("p2p-bandwidth No peers found|requires at least 2 GPUs");

    private RvsErrors() {}

    static boolean isError(String message) {
        return ERROR.matcher(message).find();
    }

    /** What is left of a link test if no GPU has a peer. */
    static boolean lacksPeers(String message) {
        return NO_PEERS.matcher(message).find();
    }

    /** The finding for a message that says why an action could not run, and nothing against a GPU. */
    static Optional<Finding> setUp(String message, boolean error, LogLine line) {
        if (!error && !message.contains("!!!")) {
            return Optional.empty();
        }
        if (message.contains("Transferbench error") || message.contains("alltoall error")) {
            return TransferBenchErrors.setUp(message, "modules", line);
        }
        if (UNAVAILABLE.matcher(message).find()) {
            return Optional.of(ToolReader.setUp("RVS could not use a GPU, which another process may hold", line));
        }
        return CONFIGURATION.matcher(message).find()
                ? Optional.of(ToolReader.setUp("RVS cannot run what modules or level names", line))
                : Optional.empty();
    }
}
