package dev.cvs.internal.shared;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.cvs.ByteSize;
import java.util.Map;

/** Labels as text: in titles and file names, and as a {@code where} spells them. */
public final class LabelText {
    private LabelText() {}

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

    /** Whether the labels have every wanted value. Sizes match in any spelling, so {@code 1KiB} finds {@code 1024}. */
    public static boolean matches(Map<String, String> wanted, Map<String, String> labels) {
        return wanted.entrySet().stream().allMatch(want -> {
            String actual = labels.get(want.getKey());
            return actual != null
                    && (actual.equals(want.getValue()) || plainSpelling(actual).equals(plainSpelling(want.getValue())));
        });
    }

    /** The same for all spellings of a size. */
    public static String plainSpelling(String value) {
        try {
            return String.valueOf(ByteSize.parse(value).bytes());
        } catch (IllegalArgumentException noSize) {
            return value;
        }
    }
}
