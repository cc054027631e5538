package dev.cvs.internal.tree;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.Locale;
import java.util.Optional;

/** Explains the slips that cannot be seen in an editor, and keeps a secret that slipped out of the message. */
public final class TypoHints {
    /** What bytes that are not UTF-8 have become. */
    public static final char UNDECODED = '\uFFFD';

    private static final CharMatcher INVISIBLE = CharMatcher.forPredicate(c -> c == UNDECODED
            || Character.getType(c) == Character.FORMAT
            || (c != ' ' && Character.getType(c) == Character.SPACE_SEPARATOR));
    private static final CharMatcher BEFORE_A_VALUE = CharMatcher.anyOf(":=");

    private TypoHints() {}

    /** The first character that an editor would not show for what it is, in words. */
    public static Optional<String> hidden(String text) {
        int at = INVISIBLE.indexIn(text);
        if (at < 0) {
            return Optional.empty();
        }
        char found = text.charAt(at);
        return Optional.of(
                found == UNDECODED
                        ? "bytes that are not UTF-8; save the file as UTF-8"
                        : "an invisible character, " + name(found));
    }

    public static String name(int character) {
        return String.format(
                Locale.ROOT,
                "U+%04X (%s)",
                character,
                Ascii.toLowerCase(requireNonNullElse(Character.getName(character), "unassigned")));
    }

    /** In {@code password:abc} or {@code TOKEN=abc} the value has become part of the key, and must not be repeated. */
    public static String shown(String key) {
        int at = BEFORE_A_VALUE.indexIn(key);
        return at < 0 ? key : key.substring(0, at + 1) + "...";
    }

    /** The advice for such a key, if it is one. */
    public static Optional<String> gluedValue(String key) {
        int at = BEFORE_A_VALUE.indexIn(key);
        return at < 0
                ? Optional.empty()
                : Optional.of("'" + shown(key) + "' is read as one key; write '" + key.substring(0, at)
                        + ": VALUE', with a space");
    }
}
