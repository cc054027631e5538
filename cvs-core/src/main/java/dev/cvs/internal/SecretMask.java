package dev.cvs.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import dev.cvs.Secret;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Hides secrets in what programs print. Each byte becomes an asterisk, so a log keeps its length, and a place in it
 * means the same on the node and on the runner.
 */
public final class SecretMask {
    private static final String NO_PLACE = "(?i)(?!.*[-_.](PATH|FILE|DIR)$)";
    private static final String WORD = "(.*[-_.])?";
    private static final String WORDS =
            "[A-Z]*PASS(WORD|WD|PHRASE)|SECRET|CREDENTIALS?|JWT|(API|ACCESS|SECRET|PRIVATE)[-_]?KEY|HF[-_]TOKEN";

    /** Inside a name, TOKEN more often counts a model's tokens, as in {@code moe_token_dispatcher_type}. */
    private static final Pattern NAME =
            Pattern.compile(NO_PLACE + WORD + "((" + WORDS + ")([-_.\\d].*)?|TOKEN[-_]?\\d*)");

    private static final Pattern DOUBTFUL_NAME =
            Pattern.compile(NO_PLACE + "(" + WORD + "TOKEN[-_.].*|.*[-_.](KEY|PASS|PWD|PAT|AUTH))");

    /** A value like {@code 1} or {@code admin} is masked only after its name. Elsewhere that would damage what is judged. */
    private static final int MIN_SECRET_LENGTH = 8;

    private static final Pattern NO_WORD = Pattern.compile("(?![/~])(?=.*[A-Za-z])(?=.*[0-9]).{6,}");
    private static final ImmutableList<String> AFTER_NAME =
            ImmutableList.of("=", "='", "=\"", ": ", "': '", "\": \"", "\":\"");

    private static final Pattern URL_PASSWORD = Pattern.compile("://[^\\s:/@]{0,200}+:([^\\s/@]{1,2000}+)@");

    /** These are known by their form. Group 1 is the secret. */
    private static final ImmutableList<Form> FORMS =
            ImmutableList.of(new Form("hf_", Pattern.compile("(hf_[A-Za-z0-9]{34})")), new Form("://", URL_PASSWORD));

    private record Form(String start, Pattern whole) {}

    /** Each char is one byte of UTF-8. The secret begins at the given place in the text. */
    private record Known(String text, int from) {}

    private final Set<Known> secrets = ConcurrentHashMap.newKeySet();

    /** Whether a variable or key of this name holds a secret, as {@code HF_TOKEN} does and {@code HF_TOKEN_PATH} does not. */
    public static boolean isSecretName(String name) {
        return NAME.matcher(name).matches();
    }

    /** The same with the benefit of the doubt, for where masking a plain value does no harm. */
    public static boolean mayBeSecretName(String name) {
        return isSecretName(name) || DOUBTFUL_NAME.matcher(name).matches();
    }

    /** A text of a suite, with {@link Secret#MASK} for each password in a URL. One that names a variable is kept. */
    public static String withoutUrlPasswords(String text) {
        return URL_PASSWORD
                .matcher(text)
                .replaceAll(url -> Matcher.quoteReplacement(
                        url.group(1).startsWith("$")
                                ? url.group()
                                : text.substring(url.start(), url.start(1)) + Secret.MASK + "@"));
    }

    /** Whether {@link #learn} would find something in this variable. */
    public static boolean holdsSecret(String name, String value) {
        return mayBeSecretName(name)
                || FORMS.stream().anyMatch(form -> form.whole.matcher(value).find());
    }

    /** From now on, hides the values of those variables that are named like secrets, and the passwords in URLs. */
    public void learn(Map<String, String> env) {
        env.forEach((name, value) -> {
            if (mayBeSecretName(name)) {
                value.lines().map(String::strip).filter(line -> !line.isEmpty()).forEach(line -> learn(name, line));
            }
            FORMS.stream()
                    .flatMap(form -> form.whole.matcher(value).results())
                    .map(found -> found.group(1))
                    .filter(NO_WORD.asMatchPredicate())
                    .forEach(secret -> add("", secret));
        });
    }

    private void learn(String name, String value) {
        if ((isSecretName(name) && value.length() >= MIN_SECRET_LENGTH)
                || NO_WORD.matcher(value).matches()) {
            add("", value);
        } else if (isSecretName(name) || !CharMatcher.inRange('0', '9').matchesAllOf(value)) {
            AFTER_NAME.forEach(sign -> add(name + sign, value));
        }
    }

    private void add(String before, String secret) {
        secrets.add(
                new Known(new String((before + secret).getBytes(UTF_8), ISO_8859_1), before.getBytes(UTF_8).length));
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
        BitSet matched = new BitSet();
        int kept = text.length();
        for (Known secret : secrets) {
            for (int at = text.indexOf(secret.text); at >= 0; at = text.indexOf(secret.text, at + 1)) {
                hidden.set(at + secret.from, at + secret.text.length());
                matched.set(at, at + secret.text.length());
            }
            kept = Math.min(kept, startOfUnfinished(text, secret.text));
        }
        for (Form form : FORMS) {
            Matcher whole = form.whole.matcher(text);
            for (int at = text.indexOf(form.start); at >= 0; at = text.indexOf(form.start, at + 1)) {
                if (whole.region(at, text.length()).lookingAt()) {
                    hidden.set(whole.start(1), whole.end(1));
                    matched.set(at, whole.end());
                } else if (whole.hitEnd()) {
                    kept = Math.min(kept, at);
                }
            }
            kept = Math.min(kept, startOfUnfinished(text, form.start));
        }
        // What comes again must hold the whole of each secret that it touches.
        if (kept < text.length() && matched.get(kept)) {
            kept = matched.previousClearBit(kept) + 1;
        }
        byte[] masked = Arrays.copyOf(piece, more ? kept : piece.length);
        hidden.stream().filter(at -> at < masked.length).forEach(at -> masked[at] = '*');
        return masked;
    }

    /** A whole text without its secrets. */
    public String hide(String text) {
        return secrets.isEmpty() && FORMS.stream().noneMatch(form -> text.contains(form.start))
                ? text
                : new String(hide(text.getBytes(UTF_8), false), UTF_8);
    }

    private static int startOfUnfinished(String text, String secret) {
        int at = Math.max(0, text.length() - secret.length() + 1);
        while (!text.regionMatches(at, secret, 0, text.length() - at)) {
            at++;
        }
        return at;
    }
}
