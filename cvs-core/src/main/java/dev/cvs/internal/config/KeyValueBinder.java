package dev.cvs.internal.config;

import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.SourceLocation;
import dev.cvs.internal.tree.Tree;
import dev.cvs.internal.tree.TreeParser;
import java.nio.file.Path;
import java.util.Map;

/** Fills in a configuration class from {@code KEY=VALUE} pairs. */
public final class KeyValueBinder {
    private KeyValueBinder() {}

    /** A key may be a dotted path, and a value may be a YAML list or mapping in brackets. */
    public static <S> S bind(Class<S> type, Map<String, String> pairs) {
        Problems problems = new Problems();
        Tree.Mapping root = Tree.Mapping.empty(new SourceLocation("settings", 0));
        for (Map.Entry<String, String> pair : pairs.entrySet()) {
            root = root.withPath(
                    pair.getKey(), TreeParser.inline("setting " + pair.getKey(), pair.getValue(), problems));
        }
        return problems.resolve(new Binder(problems, Path.of("")).bind(root, type, "this job type"));
    }
}
