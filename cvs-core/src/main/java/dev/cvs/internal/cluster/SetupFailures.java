package dev.cvs.internal.cluster;

import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.State;

/** Our own scripts on a node. When one fails, that is trouble with the node's set-up, not a fault to blame. */
public final class SetupFailures {
    private SetupFailures() {}

    /** The result itself, or a broken one that says what was being done and the first complaint about it. */
    public static ExecResult judged(ExecResult result, String what) {
        if (result.succeeded() || result.state() == State.UNREACHABLE || result.state() == State.BROKEN) {
            return result;
        }
        return ExecResult.broken(
                result.node(),
                what + ": " + result.stderr().strip().lines().findFirst().orElse(result.describe()));
    }
}
