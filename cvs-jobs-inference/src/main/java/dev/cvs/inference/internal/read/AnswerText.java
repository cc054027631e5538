package dev.cvs.inference.internal.read;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.cvs.inference.internal.plan.JobShell;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells text from junk. Odd or repetitive words are text: a healthy model answers a random prompt so. */
public final class AnswerText {

    /** A shorter answer can be all special tokens, or all one character, by chance. */
    public static final int MIN_TOKENS = 8;

    private static final Pattern REPEATED = Pattern.compile("(?s)(<[^<>]{1,24}>|.)\\1{" + (MIN_TOKENS - 1) + ",}+");

    /** Logits that are NaN or all alike select token 0, which most vocabularies give to one of these. */
    private static final Pattern TOKEN_ZERO = Pattern.compile("!|\\x00|<unk>|<pad>");

    private AnswerText() {}

    /** The one character or special token that the text repeats, if it holds nothing else but white space. */
    public static Optional<String> repeated(String text) {
        String solid = CharMatcher.whitespace().removeFrom(start(text));
        // The cut may go through a special token.
        Matcher unit = REPEATED.matcher(solid.replaceFirst("(?<=>)<[^<>]*$", ""));
        return unit.matches() ? Optional.of(unit.group(1)) : Optional.empty();
    }

    /** Whether this is what a server repeats once its arithmetic has broken down. */
    public static boolean isTokenZero(String unit) {
        return TOKEN_ZERO.matcher(unit).matches();
    }

    static String start(String text) {
        return Ascii.truncate(text, JobShell.MAX_ANSWER_CHARS, "");
    }
}
