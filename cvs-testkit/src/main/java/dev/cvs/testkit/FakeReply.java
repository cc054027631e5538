package dev.cvs.testkit;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.cvs.ByteSize;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.State;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;

/**
 * What a faked command does, step by step in virtual time. It is immutable; each method returns a longer reply. Unless it
 * says otherwise, the command exits with 0 after its last step.
 *
 * <pre>{@code
 * FakeReply.printing("step 1\n").pause(Duration.ofMinutes(5)).print("out of memory\n").exit(137)
 * }</pre>
 */
public final class FakeReply {
    private static final Duration FOREVER = Duration.ofDays(36_500);

    /** Text that appears at some time after the start. */
    record Output(Duration at, String text, boolean error) {}

    final List<Output> outputs;
    final Map<String, String> files;
    final Duration length;
    final int exitCode;

    private FakeReply(List<Output> outputs, Map<String, String> files, Duration length, int exitCode) {
        this.outputs = outputs;
        this.files = files;
        this.length = length;
        this.exitCode = exitCode;
    }

    /** Prints nothing and exits with 0 at once. */
    public static FakeReply ok() {
        return new FakeReply(List.of(), Map.of(), Duration.ZERO, 0);
    }

    /** Prints the text and exits with 0 at once. */
    public static FakeReply printing(String text) {
        return ok().print(text);
    }

    /** Then prints to standard output. */
    public FakeReply print(String text) {
        return with(new Output(length, text, false));
    }

    /** Then prints to standard error. */
    public FakeReply printError(String text) {
        return with(new Output(length, text, true));
    }

    /** Leaves a file on the node, which can be downloaded once the command has started. */
    public FakeReply write(String path, String content) {
        return new FakeReply(
                outputs,
                ImmutableMap.<String, String>builder()
                        .putAll(files)
                        .put(path, content)
                        .buildKeepingLast(),
                length,
                exitCode);
    }

    /** Then does nothing for a while. */
    public FakeReply pause(Duration duration) {
        checkArgument(!duration.isNegative(), "a pause cannot be negative");
        return new FakeReply(outputs, files, length.plus(duration), exitCode);
    }

    /** Then never ends. */
    public FakeReply hang() {
        return pause(FOREVER);
    }

    /** Exits with this code. */
    public FakeReply exit(int code) {
        checkArgument(code >= 0 && code <= 255, "exit code %s is not from 0 to 255", code);
        return new FakeReply(outputs, files, length, code);
    }

    /** The same, but over as soon as it has printed everything. */
    FakeReply endingWithItsOutput() {
        return new FakeReply(
                outputs,
                files,
                outputs.isEmpty()
                        ? Duration.ZERO
                        : outputs.get(outputs.size() - 1).at(),
                exitCode);
    }

    /** What waiting for the command gives. */
    ExecResult resultOf(String node, Command command) {
        Duration timeout = command.timeout().orElse(Command.DEFAULT_TIMEOUT);
        boolean late = length.compareTo(timeout) > 0;
        Duration duration = late ? timeout : length;
        byte[] stdout = textBy(duration, output -> !output.error()).getBytes(UTF_8);
        int kept = (int) Math.min(
                stdout.length, command.outputLimit().map(ByteSize::bytes).orElse(Long.MAX_VALUE));
        return ExecResult.builder()
                .node(node)
                .state(late ? State.TIMED_OUT : State.EXITED)
                .exitCode(late ? OptionalInt.empty() : OptionalInt.of(exitCode))
                .problem(kept < stdout.length ? Optional.of("standard output was cut") : Optional.empty())
                .stdout(new String(stdout, 0, kept, UTF_8))
                .stderr(textBy(duration, Output::error))
                .duration(duration)
                .build();
    }

    /** The text of the chosen outputs that has appeared by then. */
    private String textBy(Duration time, Predicate<Output> chosen) {
        return outputs.stream()
                .filter(output -> output.at().compareTo(time) <= 0)
                .filter(chosen)
                .map(Output::text)
                .collect(joining());
    }

    private FakeReply with(Output output) {
        return new FakeReply(
                ImmutableList.<Output>builder().addAll(outputs).add(output).build(), files, length, exitCode);
    }
}
