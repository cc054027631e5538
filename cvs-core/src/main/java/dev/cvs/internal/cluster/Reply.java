package dev.cvs.internal.cluster;

import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.State;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What came of a {@link Request}. Its output is still bytes, since a piece of a log may end in the middle of a character.
 *
 * @param sent whether the script may have reached the node
 */
record Reply(
        String node,
        State state,
        OptionalInt exitCode,
        Optional<String> problem,
        Capture stdout,
        Capture stderr,
        Duration duration,
        boolean sent) {
    ExecResult result() {
        return ExecResult.builder()
                .node(node)
                .state(state)
                .exitCode(exitCode)
                .problem(problem.or(() -> stdout.loss("standard output")).or(() -> stderr.loss("standard error")))
                .stdout(stdout.text())
                .stderr(stderr.text())
                .duration(duration)
                .build();
    }

    /** The result of one of our own scripts. Its failure is trouble with the node's set-up, not a fault to blame. */
    ExecResult asChore(String what) {
        ExecResult result = result();
        if (result.succeeded() || state == State.UNREACHABLE || state == State.BROKEN) {
            return result;
        }
        String said = result.stderr().strip().lines().findFirst().orElse(result.describe());
        return ExecResult.broken(node, what + ": " + said);
    }
}
