package dev.cvs;

import org.jspecify.annotations.Nullable;

/** A password or token. It prints as a mask, so that it cannot slip into a log, a message or a saved file. */
public final class Secret {
    /** What stands in the place of a secret. */
    public static final String MASK = "***";

    private final String value;

    private Secret(String value) {
        this.value = value;
    }

    /** Wraps the text as it is. */
    public static Secret parse(String value) {
        return new Secret(value);
    }

    /** The real value. */
    public String reveal() {
        return value;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Secret secret && secret.value.equals(value);
    }

    @Override
    public int hashCode() {
        return value.hashCode();
    }

    @Override
    public String toString() {
        return MASK;
    }
}
