package dev.cvs.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ByteSize;
import dev.cvs.Shell;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** A bash script of any length. It travels on standard input, so neither it nor its variables show in a process list. */
@Value.Immutable
public interface Command {
    /** How long {@link Orchestrator#exec} waits for a command that sets no timeout. */
    Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);

    /** The script. Quote outside text with {@link Shell}. */
    String script();

    /** Variables, set after the cluster's and the job's; see {@link Shell#exports}. */
    @Value.Redacted
    Map<String, String> env();

    /** What the script reads on standard input. */
    @Value.Default
    @Value.Redacted
    default String stdin() {
        return "";
    }

    /** After this long, the script and all its descendants are ended. A job's own deadline applies as well. */
    Optional<Duration> timeout();

    /**
     * A promise that the script is short and leaves nothing running that holds its output. A back end may then run it
     * in a shell that is already open, which is faster.
     */
    @Value.Default
    default boolean probe() {
        return false;
    }

    /**
     * The most that {@link Orchestrator#exec} keeps of each stream. By default the nodes share 128 MiB, or an eighth of the
     * heap if that is less, with at least 64 KiB and at most 64 MiB each.
     * A result that was cut says so and has not {@link Completion#succeeded}.
     */
    Optional<ByteSize> outputLimit();

    /** Whether the script runs as {@link Shell#strict} has it. */
    @Value.Default
    default boolean strict() {
        return false;
    }

    /** Files on the node's host that each hold a secret. The runner learns those, and masks them in what is printed. */
    List<String> secretFiles();

    /** For a detached process: the node notes each silence that is this long, as {@link ProcessStatus#silences}. */
    Optional<Duration> notableSilence();

    /** Refuses what cannot be passed to a shell. */
    @Value.Check
    default void check() {
        checkArgument(script().indexOf('\0') < 0, "a script cannot hold a NUL character");
        env().keySet().forEach(Shell::checkVariableName);
    }

    /** The same command with a timeout. */
    Command withTimeout(Duration timeout);

    /** The same command with this input. */
    Command withStdin(String stdin);

    /** A command with no further settings. */
    static Command of(String script) {
        return builder().script(script).build();
    }

    /** A command that is a {@link #probe()}. */
    static Command probe(String script) {
        return builder().script(script).probe(true).build();
    }

    /** Starts an empty command. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link Command}. */
    final class Builder extends ImmutableCommand.Builder {}
}
