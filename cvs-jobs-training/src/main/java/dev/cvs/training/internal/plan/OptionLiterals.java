package dev.cvs.training.internal.plan;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import java.util.regex.Pattern;

/** Turns the text of an option into a value that TOML and YAML read alike. */
final class OptionLiterals {
    private static final Pattern BARE =
            Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?|\\[[^\\n\\r]*\\]|\\{[^\\n\\r]*\\}");

    private OptionLiterals() {}

    /** Numbers, truth values, and lists and mappings in brackets stand as they are. Anything else is a string. */
    static String of(String text) {
        if (text.matches("(?i)true|false")) {
            return Ascii.toLowerCase(text);
        }
        return BARE.matcher(text).matches() ? text : string(text);
    }

    static String string(String text) {
        return TextNode.valueOf(text).toString();
    }
}
