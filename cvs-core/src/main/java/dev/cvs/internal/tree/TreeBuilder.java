package dev.cvs.internal.tree;

import java.util.Map;

/** What YAML and JSON share while they are read: places, limits, and the rules for keys. */
final class TreeBuilder {
    final Problems problems;
    private final String source;
    private final boolean numbered;
    private final ParseLimits limits = ParseLimits.ofFile();

    TreeBuilder(String source, boolean numbered, Problems problems) {
        this.source = source;
        this.numbered = numbered;
        this.problems = problems;
    }

    SourceLocation place(int line) {
        return new SourceLocation(source, numbered ? line : 0);
    }

    /** Counts a value before it is made. */
    void count(SourceLocation place, int depth) {
        ParseLimits.checkDepth(place, depth);
        limits.spend(place, 1, 0);
    }

    void countAlias(SourceLocation place, Tree target, int depth) {
        limits.spendOnCopies(place, target, depth, 1);
    }

    void put(Map<String, Tree.Entry> entries, String key, Tree.Entry entry) {
        Tree.Entry first = entries.putIfAbsent(key, entry);
        if (key.startsWith("_")) {
            return;
        }
        if (first != null) {
            problems.add(
                    entry.place(),
                    "key '" + TypoHints.shown(key) + "' is given twice; the first is on line "
                            + first.place().line());
        }
        TypoHints.hidden(key)
                .ifPresent(what -> problems.add(entry.place(), "key '" + TypoHints.shown(key) + "' holds " + what));
    }
}
