package dev.cvs.cli.internal;

import dev.cvs.ConfigException;
import dev.cvs.cli.internal.view.Terminal;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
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
        try {
            Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
        } catch (FileAlreadyExistsException e) {
            throw new ConfigException(file + " exists already; remove it or name another file");
        } catch (NoSuchFileException e) {
            throw new ConfigException(file + " cannot be written: its folder does not exist");
        } catch (IOException e) {
            throw new ConfigException(file + " cannot be written: " + e);
        }
    }
}
