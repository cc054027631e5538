package dev.cvs.cli.internal;

import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.result.RunResult;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** One run of the command, inside the test's JVM. */
record Cli(int exitCode, String out, String err) {
    static final Path ROOT = Path.of(System.getProperty("cvs.root"));

    static Cli run(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(err), false, 80);
        int code = CvsCommand.execute(
                terminal,
                Plugins.load(),
                Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Cli(code, out.toString(), err.toString());
    }

    /** Writes a file into the folder, for a test to name as an argument. */
    static Path file(Path folder, String name, String content) {
        try {
            return Files.writeString(folder.resolve(name), content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The result document that {@code --json} printed. */
    RunResult result(Path scratch) {
        return RunResult.read(file(scratch, "printed.json", out));
    }
}
