package dev.cvs.internal.shared;

import java.util.regex.Pattern;

/** Slurm's lists of generic resources, such as {@code gpu:h100:8(S:0-1),shard:16}. */
public final class Gres {
    private static final Pattern GPUS = Pattern.compile("(?:^|,)gpu:(?:[^:,(]+:)*(\\d{1,6})(?=[(,]|$)");

    private Gres() {}

    /** The GPUs of all kinds. */
    public static int gpus(String list) {
        return GPUS.matcher(list)
                .results()
                .mapToInt(kind -> Integer.parseInt(kind.group(1)))
                .sum();
    }
}
