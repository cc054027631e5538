package dev.cvs.internal;

import java.util.UUID;

/** Makes names unique on the nodes. */
public final class RandomTokens {
    private RandomTokens() {}

    /** Twelve random hexadecimal digits. */
    public static String next() {
        return UUID.randomUUID().toString().substring(24);
    }
}
