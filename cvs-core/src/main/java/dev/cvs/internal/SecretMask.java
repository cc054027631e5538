package dev.cvs.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Hides secrets in what programs print. Each byte becomes an asterisk, so a log keeps its length, and a place in it
 * means the same on the node and on the runner.
 */
public final class SecretMask {
    /** A shorter value, such as {@code 1} or {@code none}, is no secret, and hiding it would damage the log. */
    private static final int SHORTEST = 8;

    private static final String NO_PLACE = "(?i)(?!.*[-_.](PATH|FILE|DIR)$).*(^|[-_.])";
    private static final String WORDS = "PASSWORD|PASSWD|PASSPHRASE|SECRET|CREDENTIALS?|(API|ACCESS|SECRET)[-_]?KEY";

    /** Inside a name, TOKEN more often counts a model's tokens, as in {@code moe_token_dispatcher_type}. */
    private static final Pattern NAME =
            Pattern.compile(NO_PLACE + "((" + WORDS + "|HF[-_]TOKEN)([-_.\\d].*)?|TOKEN[-_]?\\d*)");

    private static final Pattern DOUBTFUL_NAME = Pattern.compile(NO_PLACE + "TOKEN[-_.].*");
    /** A Hugging Face token is known by its form, since one from a file on a node never comes to the runner. */
    private static final String HUB_START = "hf_";

    private static final int HUB_LENGTH = 37;
    private static final CharMatcher HUB_LETTER =
            CharMatcher.inRange('a', 'z').or(CharMatcher.inRange('A', 'Z')).or(CharMatcher.inRange('0', '9'));

    /** Each char is one byte of the secret's UTF-8. */
    private final Set<String> secrets = ConcurrentHashMap.newKeySet();

    /** Whether a variable or key of this name holds a secret, as {@code HF_TOKEN} does and {@code HF_TOKEN_PATH} does not. */
    public static boolean isSecretName(String name) {
        return NAME.matcher(name).matches();
    }

    /** The same with the benefit of the doubt, for where masking a plain value does no harm. */
    public static boolean mayBeSecretName(String name) {
        return isSecretName(name) || DOUBTFUL_NAME.matcher(name).matches();
    }

    /** From now on, hides the values of those variables that are named like secrets. */
    public void learn(Map<String, String> env) {
        Maps.filterKeys(env, SecretMask::isSecretName).values().stream()
                .flatMap(String::lines)
                .map(String::strip)
                .filter(line -> line.length() >= SHORTEST)
                .forEach(line -> secrets.add(new String(line.getBytes(UTF_8), ISO_8859_1)));
    }

    /**
     * A piece of a log without its secrets.
     *
     * @param more whether the log may go on. An end that could be the start of a secret is then left out, and must come
     *     again as the start of the next piece.
     */
    public byte[] hide(byte[] piece, boolean more) {
        String text = new String(piece, ISO_8859_1);
        BitSet hidden = new BitSet();
        int kept = text.length();
        for (String secret : secrets) {
            for (int at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) {
                hidden.set(at, at + secret.length());
            }
            kept = Math.min(kept, startOfUnfinished(text, secret));
        }
        kept = Math.min(kept, hideHubTokens(text, hidden));
        // What comes again must hold the whole of each secret that it touches.
        if (kept < text.length() && hidden.get(kept)) {
            kept = hidden.previousClearBit(kept) + 1;
        }
        byte[] masked = Arrays.copyOf(piece, more ? kept : piece.length);
        hidden.stream().filter(at -> at < masked.length).forEach(at -> masked[at] = '*');
        return masked;
    }

    /** A whole text without its secrets. */
    public String hide(String text) {
        return secrets.isEmpty() && !text.contains(HUB_START)
                ? text
                : new String(hide(text.getBytes(UTF_8), false), UTF_8);
    }

    /** Gives the place of a token that the end of the text cuts short, or else that end. */
    private static int hideHubTokens(String text, BitSet hidden) {
        for (int at = text.indexOf(HUB_START); at >= 0; at = text.indexOf(HUB_START, at + 1)) {
            int end = Math.min(text.length(), at + HUB_LENGTH);
            if (HUB_LETTER.matchesAllOf(text.substring(at + HUB_START.length(), end))) {
                if (end - at < HUB_LENGTH) {
                    return at;
                }
                hidden.set(at, end);
            }
        }
        return startOfUnfinished(text, HUB_START);
    }

    private static int startOfUnfinished(String text, String secret) {
        int at = Math.max(0, text.length() - secret.length() + 1);
        while (!text.regionMatches(at, secret, 0, text.length() - at)) {
            at++;
        }
        return at;
    }
}
