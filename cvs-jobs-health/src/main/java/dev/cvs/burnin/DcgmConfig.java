package dev.cvs.burnin;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.burnin.internal.config.FailPattern;
import java.util.List;
import java.util.Map;
import org.immutables.value.Value;

/** The configuration of a {@code dcgm} job. */
@Value.Immutable
public interface DcgmConfig extends GpuToolConfig {
    /** How thorough the diagnostic is, from 1 to 4. */
    @Help("1: software only; 2: memory and PCIe; 3: stress; 4: also memtest and pulse.")
    @Value.Default
    default int level() {
        return 2;
    }

    /** Parameters of DCGM's tests, by names such as {@code targeted_stress.test_duration}. */
    @Help("Parameters of the tests, such as targeted_stress.test_duration.")
    Map<String, String> parameters();

    /** More arguments for {@code dcgmi diag}. */
    @Help("More arguments for dcgmi diag.")
    List<String> extraArgs();

    /** Refuses a level that does not exist, a parameter that would be ignored, and a pattern that cannot be used. */
    @Value.Check
    default void check() {
        checkArgument(level() >= 1 && level() <= 4, "level must be from 1 to 4");
        DcgmParameters.check(parameters(), level());
        FailPattern.all(failPatterns());
    }

    /** Starts with the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link DcgmConfig}. */
    final class Builder extends ImmutableDcgmConfig.Builder {}
}
