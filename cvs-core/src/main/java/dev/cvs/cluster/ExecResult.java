package dev.cvs.cluster;

import com.google.common.base.Ascii;
import java.time.Duration;
import org.immutables.value.Value;

/** What a command, an upload or a download did on one node. */
@Value.Immutable
public non-sealed interface ExecResult extends Completion {
    /** Standard output, read as UTF-8. */
    @Value.Default
    default String stdout() {
        return "";
    }

    /** Standard error, read as UTF-8. */
    @Value.Default
    default String stderr() {
        return "";
    }

    /** How long it took. */
    @Value.Default
    default Duration duration() {
        return Duration.ZERO;
    }

    /** Like {@link #describe}, with the last line of standard error if there is one: the likeliest cause. */
    default String explain() {
        String last = stderr().strip().lines().reduce("", (earlier, later) -> later);
        return last.isEmpty() || problem().isPresent()
                ? describe()
                : describe() + ": " + Ascii.truncate(last, 500, "...");
    }

    /** A command that printed this and exited with 0. */
    static ExecResult ok(String node, String stdout) {
        return exited(node, 0, stdout, "");
    }

    /** A command that exited. */
    static ExecResult exited(String node, int exitCode, String stdout, String stderr) {
        return builder()
                .node(node)
                .state(State.EXITED)
                .exitCode(exitCode)
                .stdout(stdout)
                .stderr(stderr)
                .build();
    }

    /** A command that passed its timeout. */
    static ExecResult timedOut(String node) {
        return builder().node(node).state(State.TIMED_OUT).build();
    }

    /** A node that did not answer. */
    static ExecResult unreachable(String node, String why) {
        return builder().node(node).state(State.UNREACHABLE).problem(why).build();
    }

    /** A node on which the work could not be done. */
    static ExecResult broken(String node, String why) {
        return builder().node(node).state(State.BROKEN).problem(why).build();
    }

    /** Starts an empty result. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds an {@link ExecResult}. */
    final class Builder extends ImmutableExecResult.Builder {}
}
