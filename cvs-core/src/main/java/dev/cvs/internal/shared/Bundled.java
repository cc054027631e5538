package dev.cvs.internal.shared;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;

/**
 * Text that ships in a jar, beside a class. Keeping a job's programs there lets linters see them.
 */
public final class Bundled {
    private Bundled() {}

    /**
     * The UTF-8 resource of this name, as it is.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static String text(Class<?> neighbour, String name) {
        try {
            return Resources.toString(Resources.getResource(neighbour, name), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * A shell program without its blank lines, comment lines and indentation, since it crosses the network many times. Do
     * not use it for one with a here-document or string in which those matter.
     */
    public static String script(Class<?> neighbour, String name) {
        return text(neighbour, name)
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .collect(joining("\n", "", "\n"));
    }

    /** The program with these arguments, each of which is already a shell word. */
    public static String withArguments(String script, Object... words) {
        return Arrays.stream(words).map(String::valueOf).collect(joining(" ", "set -- ", "\n")) + script;
    }
}
