package dev.cvs.inference;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import java.util.OptionalDouble;
import org.immutables.value.Value;

/** The service level of one request. Limits are inclusive. */
@Value.Immutable
public interface Goodput {
    /** The most milliseconds to the first token. */
    @Help("The most milliseconds to the first token.")
    OptionalDouble ttftMs();

    /** The most milliseconds for each further token, on average. */
    @Help("The most milliseconds for each further token.")
    OptionalDouble tpotMs();

    /** The most milliseconds to the last token. */
    @Help("The most milliseconds to the last token.")
    OptionalDouble e2elMs();

    /** Refuses a level that every request would meet, or none could. */
    @Value.Check
    default void check() {
        checkArgument(
                ttftMs().isPresent() || tpotMs().isPresent() || e2elMs().isPresent(),
                "goodput needs ttft_ms, tpot_ms or e2el_ms");
        checkArgument(
                ttftMs().orElse(0) >= 0 && tpotMs().orElse(0) >= 0 && e2elMs().orElse(0) >= 0,
                "goodput cannot have a negative limit");
    }

    /** Starts with no limit. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link Goodput}. */
    final class Builder extends ImmutableGoodput.Builder {}
}
