package dev.cvs.internal.shared;

import dev.cvs.internal.config.Binder;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.TreeParser;
import java.nio.file.Path;

/** Reads a further kind of file as suite and cluster files are read, with the same messages. */
public final class ConfigFiles {
    private ConfigFiles() {}

    public static <T> T read(Path file, Class<T> type, String kind) {
        return parse(file, TreeParser.text(file), type, kind);
    }

    public static <T> T parse(Path name, String text, Class<T> type, String kind) {
        Problems problems = new Problems();
        return problems.resolve(
                Binder.forFile(name, problems).bind(TreeParser.parse(name, text, problems), type, kind));
    }
}
