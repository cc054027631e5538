package dev.cvs.ssh.internal;

import com.google.common.base.CharMatcher;
import java.util.List;

/** OpenSSH's pattern lists: {@code *} and {@code ?} are wildcards, and a match of a {@code !} pattern vetoes the list. */
final class HostPatterns {
    private HostPatterns() {}

    static boolean match(List<String> patterns, String name) {
        boolean matched = false;
        for (String pattern : patterns) {
            boolean negated = pattern.startsWith("!");
            if (glob(negated ? pattern.substring(1) : pattern, name)) {
                if (negated) {
                    return false;
                }
                matched = true;
            }
        }
        return matched;
    }

    // By hand, because a thousand hosts against a thousand lines is too many regular expressions to compile.
    private static boolean glob(String pattern, String name) {
        int at = 0;
        int star = -1;
        int resume = 0;
        int position = 0;
        while (position < name.length()) {
            if (at < pattern.length() && pattern.charAt(at) == '*') {
                star = at++;
                resume = position;
            } else if (at < pattern.length()
                    && (pattern.charAt(at) == '?' || pattern.charAt(at) == name.charAt(position))) {
                at++;
                position++;
            } else if (star >= 0) {
                at = star + 1;
                position = ++resume;
            } else {
                return false;
            }
        }
        return CharMatcher.is('*').matchesAllOf(pattern.substring(at));
    }
}
