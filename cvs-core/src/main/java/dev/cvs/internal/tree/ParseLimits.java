package dev.cvs.internal.tree;

import dev.cvs.ByteSize;
import dev.cvs.ConfigException;

/** Bounds what a file may grow to, since aliases, host lists and matrices let a small one expand without end. */
public final class ParseLimits {
    static final int MAX_DEPTH = 50;
    private static final int MAX_FILE_VALUES = 500_000;
    private static final int MAX_SUITE_VALUES = 1_000_000;
    private static final int MAX_CHARACTERS = 32 << 20;

    private final String subject;
    private final int maxValues;
    private long values;
    private long characters;

    private ParseLimits(String subject, int maxValues) {
        this.subject = subject;
        this.maxValues = maxValues;
    }

    public static ParseLimits ofFile() {
        return new ParseLimits("the file holds or expands to", MAX_FILE_VALUES);
    }

    public static ParseLimits ofSuite() {
        return new ParseLimits("with its matrices and host lists written out, the suite has", MAX_SUITE_VALUES);
    }

    static void checkDepth(SourceLocation place, long depth) {
        if (depth > MAX_DEPTH) {
            throw new ConfigException(place + ": nested more than " + MAX_DEPTH + " levels deep");
        }
    }

    public void spend(SourceLocation place, long moreValues, long moreCharacters) {
        values += moreValues;
        characters += moreCharacters;
        if (values > maxValues) {
            throw new ConfigException(place + ": " + subject + " more than " + maxValues + " values");
        }
        if (characters > MAX_CHARACTERS) {
            throw new ConfigException(
                    place + ": " + subject + " more than " + new ByteSize(MAX_CHARACTERS) + " of text");
        }
    }

    /** Pays for copies of a tree, which stand at this depth. */
    public void spendOnCopies(SourceLocation place, Tree tree, int depth, long copies) {
        checkDepth(place, depth);
        spend(
                place,
                copies,
                tree instanceof Tree.Scalar scalar ? copies * scalar.text().length() : 0);
        if (tree instanceof Tree.Sequence sequence) {
            sequence.items().forEach(item -> spendOnCopies(place, item, depth + 1, copies));
        } else if (tree instanceof Tree.Mapping mapping) {
            mapping.entries().forEach((key, entry) -> {
                spend(place, 0, copies * key.length());
                spendOnCopies(place, entry.value(), depth + 1, copies);
            });
        }
    }
}
