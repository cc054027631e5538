package dev.cvs.internal;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.Map;
import java.util.UUID;

/** How labels are written for people. */
public final class Titles {
    private Titles() {}

    /** Such as {@code bus_bw[size=8,type=float]}, or the bare name if there are no labels. */
    public static String of(String name, Map<String, String> labels) {
        return labels.isEmpty()
                ? name
                : labels.entrySet().stream().map(Object::toString).collect(joining(",", name + "[", "]"));
    }

    /** A form of the title that is safe in file names, variables and container names. */
    public static String slug(String title) {
        String slug = CharMatcher.anyOf("-._").trimFrom(title.replaceAll("[^A-Za-z0-9_.]+", "-"));
        return slug.isEmpty() ? "job" : Ascii.truncate(slug, 80, "");
    }

    /** Twelve random hexadecimal digits, to make a name unique on the nodes. */
    public static String randomToken() {
        return UUID.randomUUID().toString().substring(24);
    }
}
