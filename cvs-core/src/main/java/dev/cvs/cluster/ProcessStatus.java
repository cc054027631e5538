package dev.cvs.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cvs.internal.shared.LineSplitter;
import dev.cvs.log.LogLine;
import java.time.Duration;
import java.util.List;
import org.immutables.value.Value;

/** The state of a detached process on one node, with what it has written since the last poll. */
@Value.Immutable
public non-sealed interface ProcessStatus extends Completion {
    /** The new bytes of its log, which holds both standard output and standard error. */
    @Value.Default
    @Value.Redacted
    @SuppressWarnings("mutable") // The implementation hands out copies.
    default byte[] output() {
        return new byte[0];
    }

    /** The lines that the new bytes completed. Once the process has ended, a last unterminated line is among them. */
    List<LogLine> lines();

    /**
     * How far this status was out of date when the poll began. It is zero unless the node is slow to answer or more output is
     * waiting, so only then does "running" show that the process still runs.
     */
    @Value.Default
    default Duration lag() {
        return Duration.ZERO;
    }

    /** Its latest long silences, if the command asked for them with {@link Command#notableSilence}. */
    List<Silence> silences();

    /** Whether nothing more will come of it. */
    default boolean ended() {
        return state() != State.RUNNING;
    }

    /** A process that has written this and goes on. */
    static ProcessStatus running(String node, String output) {
        return with(node, output).state(State.RUNNING).build();
    }

    /** A process that has written this and exited. */
    static ProcessStatus exited(String node, int exitCode, String output) {
        return with(node, output).state(State.EXITED).exitCode(exitCode).build();
    }

    /** A process whose node was given up. */
    static ProcessStatus unreachable(String node, String why) {
        return builder().node(node).state(State.UNREACHABLE).problem(why).build();
    }

    private static Builder with(String node, String output) {
        return builder()
                .node(node)
                .output(output.getBytes(UTF_8))
                .lines(LineSplitter.split(ProcessGroup.logName(node, ProcessGroup.MAIN), output));
    }

    /** Starts an empty status. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link ProcessStatus}. */
    final class Builder extends ImmutableProcessStatus.Builder {}
}
