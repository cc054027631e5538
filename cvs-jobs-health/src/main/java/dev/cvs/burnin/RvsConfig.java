package dev.cvs.burnin;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.burnin.internal.config.FailPattern;
import dev.cvs.burnin.internal.config.RvsModules;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** The configuration of an {@code rvs} job. With neither a level nor modules, it runs level 3. */
@Value.Immutable
public interface RvsConfig extends GpuToolConfig {
    /** The level, from 1 to 5. It needs RVS 1.3. */
    @Help("From 1 to 5; it needs RVS 1.3. Default: 3, unless modules are given.")
    OptionalInt level();

    /** Modules such as {@code gst}, or configuration files. Beside a level, they run only where that cannot. */
    @Help("Modules, such as gst, or .conf files. Beside a level, they run only where that cannot.")
    List<String> modules();

    /** The folder of the configuration files. A subfolder for the GPU's model comes first. */
    @Help("The folder of the .conf files. Default: RVS's own.")
    Optional<String> confDir();

    /** Refuses a level or a module that does not exist, and a pattern that cannot be used. */
    @Value.Check
    default void check() {
        checkArgument(level().orElse(1) >= 1 && level().orElse(1) <= 5, "level must be from 1 to 5");
        modules().forEach(RvsModules::file);
        FailPattern.all(failPatterns());
    }

    /** Starts with the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds an {@link RvsConfig}. */
    final class Builder extends ImmutableRvsConfig.Builder {}
}
