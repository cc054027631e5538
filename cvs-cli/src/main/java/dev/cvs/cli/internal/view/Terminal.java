package dev.cvs.cli.internal.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import dev.cvs.report.internal.shared.ReportText;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Where the command writes.
 *
 * @param out for results
 * @param err for progress and diagnostics
 * @param live whether a person is watching, so that a line may be redrawn
 * @param width the number of columns that a redrawn line may take
 */
public record Terminal(PrintWriter out, PrintWriter err, boolean live, int width) {
    private static final int USUAL_WIDTH = 80;

    public static Terminal ofProcess() {
        boolean live = isTerminal(Path.of("/proc/self/fd/2")) && !"dumb".equals(System.getenv("TERM"));
        int width = requireNonNullElse(Ints.tryParse(Strings.nullToEmpty(System.getenv("COLUMNS"))), USUAL_WIDTH);
        return new Terminal(writerTo(FileDescriptor.out), writerTo(FileDescriptor.err), live, Math.max(20, width));
    }

    public void warn(List<String> warnings) {
        warnings.forEach(warning -> err.println("warning: " + harmless(warning)));
    }

    /** Text from a node must not be able to steer the terminal. */
    public static String harmless(String text) {
        return ReportText.plain(text.replace("\r\n", "\n"));
    }

    // System.console() says nothing about standard error, which is where progress goes.
    private static boolean isTerminal(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().matches("/dev/(pts/|tty).*");
        } catch (IOException e) {
            return false;
        }
    }

    private static PrintWriter writerTo(FileDescriptor descriptor) {
        return new PrintWriter(new FileOutputStream(descriptor), true, UTF_8);
    }
}
