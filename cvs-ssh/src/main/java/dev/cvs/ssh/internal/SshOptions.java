package dev.cvs.ssh.internal;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The options that apply to one host, by lower-case keyword. As in OpenSSH, the first value of an option wins. */
final class SshOptions {
    private static final Pattern LINE = Pattern.compile("\\s*([^\\s=#]+)[\\s=]+(.*?)\\s*");
    private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|'([^']*)'|(#.*)|(\\S+)");

    private static final ImmutableMap<String, String> OLD_NAMES = ImmutableMap.of(
            "pubkeyacceptedkeytypes", "pubkeyacceptedalgorithms",
            "challengeresponseauthentication", "kbdinteractiveauthentication",
            "dsaauthentication", "pubkeyauthentication");

    /** One line of a configuration file. */
    record Option(String keyword, List<String> words) {
        static Optional<Option> parse(String line) {
            Matcher parts = LINE.matcher(line);
            if (!parts.matches()) {
                return Optional.empty();
            }
            String written = Ascii.toLowerCase(parts.group(1));
            String keyword = OLD_NAMES.getOrDefault(written, written);
            List<String> words = keyword.equals("proxycommand")
                    ? List.of(parts.group(2))
                    : WORD.matcher(parts.group(2))
                            .results()
                            .filter(word -> word.group(3) == null)
                            .map(word -> word.group(4) != null
                                    ? word.group(4)
                                    : requireNonNullElse(word.group(1), word.group(2)))
                            .toList();
            return words.isEmpty() ? Optional.empty() : Optional.of(new Option(keyword, words));
        }
    }

    private final Map<String, List<Option>> byKeyword = new HashMap<>();

    void add(Option option) {
        // Of the two ways to name a proxy, whichever comes first shuts out the other.
        boolean proxy = option.keyword().equals("proxyjump") || option.keyword().equals("proxycommand");
        if (!proxy || !(byKeyword.containsKey("proxyjump") || byKeyword.containsKey("proxycommand"))) {
            byKeyword
                    .computeIfAbsent(option.keyword(), unused -> new ArrayList<>())
                    .add(option);
        }
    }

    Optional<List<String>> words(String keyword) {
        return byKeyword.getOrDefault(keyword, List.of()).stream().findFirst().map(Option::words);
    }

    Optional<String> first(String keyword) {
        return words(keyword).map(words -> words.get(0));
    }

    /** For the options that add up, such as IdentityFile. */
    List<String> all(String keyword) {
        return byKeyword.getOrDefault(keyword, List.of()).stream()
                .map(option -> option.words().get(0))
                .toList();
    }

    boolean is(String keyword, String... values) {
        return first(keyword)
                .map(Ascii::toLowerCase)
                .filter(List.of(values)::contains)
                .isPresent();
    }

    boolean isOn(String keyword) {
        return is(keyword, "yes", "true");
    }

    boolean isOff(String keyword) {
        return is(keyword, "no", "false");
    }
}
