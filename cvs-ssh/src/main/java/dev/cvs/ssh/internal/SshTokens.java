package dev.cvs.ssh.internal;

import dev.cvs.ConfigException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills in the tokens and variables of one host's settings. One that is not known is refused, by the name of its setting: a
 * file of pinned keys must not be missed.
 *
 * @param ofHost the values that depend on the host, by letter
 */
record SshTokens(LocalAccount account, Map<String, String> ofHost) {
    private static final Pattern TOKEN = Pattern.compile("%(.)|\\$\\{(\\w+)}");
    private static final Pattern PERCENT = Pattern.compile("%(.)");

    String expand(String keyword, String text) {
        return expandExcept("", keyword, text);
    }

    /** Variables are left to the shell. */
    String expandInCommand(String keyword, String text) {
        return PERCENT.matcher(text).replaceAll(token -> Matcher.quoteReplacement(value(keyword, token)));
    }

    /** The tokens of these letters stay, for later. */
    String expandExcept(String letters, String keyword, String text) {
        return TOKEN.matcher(text)
                .replaceAll(token -> Matcher.quoteReplacement(
                        token.group(1) != null && letters.contains(token.group(1))
                                ? token.group()
                                : value(keyword, token)));
    }

    Path path(String keyword, String text) {
        return account.expandHome(expand(keyword, text));
    }

    /** For a key of the user's, which does no harm by being missed. */
    Path pathIfKnown(String text) {
        try {
            return path("", text);
        } catch (ConfigException unknown) {
            return Path.of(text);
        }
    }

    private String value(String keyword, MatchResult token) {
        String value = token.group(1) == null
                ? account.env().get(token.group(2))
                : switch (token.group(1)) {
                    case "%" -> "%";
                    case "u" -> account.name();
                    case "d" -> account.home().toString();
                    default -> ofHost.get(token.group(1));
                };
        if (value == null) {
            throw new ConfigException(
                    "the SSH configuration's " + keyword + " has " + token.group() + ", for which CVS has no value");
        }
        return value;
    }
}
