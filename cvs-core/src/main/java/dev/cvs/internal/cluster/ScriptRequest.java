package dev.cvs.internal.cluster;

import dev.cvs.cluster.Command;
import java.time.Duration;
import java.util.Optional;

/**
 * One script for one node.
 *
 * @param setUp runs first; if it exits, the script counts as not run
 * @param script the work
 * @param stdin what the script reads
 * @param probe see {@link Command#probe()}
 * @param timeout counted from when the node is connected
 * @param outputLimit the most bytes kept of each stream
 * @param marker a {@code NAME=VALUE} that its descendants carry, by which they are found after a timeout
 */
record ScriptRequest(
        String setUp,
        String script,
        String stdin,
        boolean probe,
        Duration timeout,
        int outputLimit,
        Optional<String> marker) {
    private static final int SMALL_OUTPUT = 1 << 20;

    /** One of our own scripts, which starts nothing that lasts and sees none of the user's variables. */
    static ScriptRequest housekeeping(String script, Duration timeout) {
        return new ScriptRequest("", script, "", false, timeout, SMALL_OUTPUT, Optional.empty());
    }

    ScriptRequest after(String setUp) {
        return new ScriptRequest(setUp, script, stdin, probe, timeout, outputLimit, marker);
    }

    ScriptRequest asProbe() {
        return new ScriptRequest(setUp, script, stdin, stdin.isEmpty(), timeout, outputLimit, marker);
    }

    ScriptRequest keeping(int outputLimit) {
        return new ScriptRequest(setUp, script, stdin, probe, timeout, outputLimit, marker);
    }
}
