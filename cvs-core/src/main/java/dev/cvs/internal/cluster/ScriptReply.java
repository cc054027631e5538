package dev.cvs.internal.cluster;

import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.State;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What came of a {@link ScriptRequest}. Its output is still bytes, since a piece of a log may end in the middle of a character.
 *
 * @param preamble what was printed before the script began
 * @param sent whether the script may have reached the node
 */
record ScriptReply(
        String node,
        State state,
        OptionalInt exitCode,
        Optional<String> problem,
        CappedBuffer preamble,
        CappedBuffer stdout,
        CappedBuffer stderr,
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
                .sent(sent)
                .build();
    }

    ScriptReply refused(String why) {
        return new ScriptReply(
                node, State.BROKEN, OptionalInt.empty(), Optional.of(why), preamble, stdout, stderr, duration, sent);
    }

    /** See {@link SetupFailures#judged}. */
    ExecResult asHousekeeping(String what) {
        return SetupFailures.judged(result(), what);
    }
}
