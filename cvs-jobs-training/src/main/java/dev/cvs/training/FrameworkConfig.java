package dev.cvs.training;

import dev.cvs.Help;
import java.util.List;
import org.immutables.value.Value;

/** A configuration for a {@link FrameworkJobFactory} of your own: the keys of every training job, a script and its arguments. */
@Value.Immutable
public interface FrameworkConfig extends TrainingConfig {
    /** The program, on the nodes. Quote it with {@link dev.cvs.Shell#path}. */
    @Help("The program, on the nodes.")
    String script();

    /** Its arguments. Quote them with {@link dev.cvs.Shell#join}. */
    @Help("Its arguments.")
    List<String> args();

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link FrameworkConfig}. */
    final class Builder extends ImmutableFrameworkConfig.Builder {}
}
