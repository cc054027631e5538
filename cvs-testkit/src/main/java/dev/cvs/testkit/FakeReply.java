package dev.cvs.testkit;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import java.time.Duration;
import java.util.List;
import java.util.Map;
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
        return new FakeReply(outputs, files, length.plus(duration), exitCode);
    }

    /** Then never ends. */
    public FakeReply hang() {
        return pause(FOREVER);
    }

    /** Exits with this code. */
    public FakeReply exit(int code) {
        return new FakeReply(outputs, files, length, code);
    }

    /** The text of the chosen outputs that has appeared by then. */
    String textBy(Duration time, Predicate<Output> chosen) {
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
