package dev.cvs.cli.internal.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cvs.ConfigException;
import dev.cvs.internal.shared.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The files that a command writes anew at each call. It replaces one only if it is of that kind, since a slip could name a suite. */
public enum OwnOutput {
    HOST_LIST("a list of hosts", "[\\w.:@%\\r\\n-]*+\\z"),
    METRICS("a file of CVS's metrics", "# HELP cvs_|\\z"),
    PAGE("a page of CVS", "(?s)\\s*<!DOCTYPE html>.*default-src 'none'; style-src 'unsafe-inline'|\\z");

    private static final int HEAD_BYTES = 4096;

    private final String kind;
    private final String start;

    OwnOutput(String kind, String start) {
        this.kind = kind;
        this.start = start;
    }

    /** Refuses a file that holds something else. */
    public void requireReplaceable(Path file) {
        if (!Files.isRegularFile(file)) {
            return;
        }
        try (InputStream in = Files.newInputStream(file)) {
            if (!Pattern.compile(start)
                    .matcher(new String(in.readNBytes(HEAD_BYTES), UTF_8))
                    .lookingAt()) {
                throw new ConfigException(
                        file + " exists and is not " + kind + ", so it is not replaced; name another file");
            }
        } catch (IOException e) {
            throw new ConfigException(file + ": " + TextFiles.reason(e));
        }
    }
}
