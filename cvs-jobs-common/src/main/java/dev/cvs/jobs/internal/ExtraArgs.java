package dev.cvs.jobs.internal;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.Map;

/** The key {@code extra_args} of a job type. */
public final class ExtraArgs {
    private ExtraArgs() {}

    /** Refuses an option that a key stands for. The map has a pattern for the option's spellings, and the key. */
    public static void refuseClashes(List<String> words, Map<String, String> keysByOption) {
        for (String word : words) {
            keysByOption.forEach((option, key) -> checkArgument(
                    !word.matches(option), "extra_args: %s clashes with %s; set that instead", word, key));
        }
    }
}
