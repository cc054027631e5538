package dev.cvs.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import dev.cvs.cli.internal.options.OwnOutput;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.internal.shared.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The {@code --out} option of the commands that print a file for the user to keep. */
final class OutputOption {
    @Option(names = "--out", paramLabel = "FILE", description = "Write this new file. Default: standard output.")
    Optional<Path> file = Optional.empty();

    /** A file that exists may have been edited by hand, so it is never replaced. */
    void write(Terminal terminal, String text) {
        if (file.isPresent()) {
            create(file.get(), text);
            return;
        }
        terminal.out().print(text);
    }

    static void create(Path file, String text) {
        requireNew(file);
        try {
            Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
        } catch (IOException e) {
            throw new ConfigException(file + " cannot be written: " + TextFiles.reason(e));
        }
    }

    static void requireNew(Path file) {
        if (Files.exists(file)) {
            throw new ConfigException(file + " exists already; remove it or name another file");
        }
    }

    static void writePage(Path file, String html) {
        OwnOutput.PAGE.requireReplaceable(file);
        try {
            Files.write(file, html.getBytes(UTF_8));
        } catch (IOException e) {
            throw new CvsException(file + " could not be written: " + TextFiles.reason(e), e);
        }
    }
}
