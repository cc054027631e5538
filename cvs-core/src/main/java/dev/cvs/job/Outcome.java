package dev.cvs.job;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.result.Finding;
import dev.cvs.result.Inventory;
import dev.cvs.result.Measurement;
import dev.cvs.result.Series;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.immutables.value.Value;

/**
 * What a job saw. It has no verdict: the engine derives that, so that no job can pass without evidence.
 *
 * <p>A node can pass only if a measurement names it or it is listed as {@link #checked}.
 */
@Value.Immutable
public interface Outcome {
    /** Values of the metrics that the job type declared. */
    List<Measurement> measurements();

    /** How quantities changed while the job ran. They are for charts, and no evidence for a pass. */
    List<Series> series();

    /** Versions and settings that were seen, by name, for the record. They are no evidence for a pass. */
    Map<String, String> facts();

    /** What each node is made of, for the record. It is no evidence for a pass. */
    Map<String, Inventory> inventory();

    /** Faults, reasons for doubt, and warnings. */
    List<Finding> findings();

    /** Nodes that were seen to do their part, whether or not a measurement names them. */
    Set<String> checked();

    /** Nodes that the configuration left out. */
    Set<String> skipped();

    /** Text to keep beside the job's logs, by file name. One that cannot be saved is a warning of the run. */
    @Value.Redacted
    Map<String, String> files();

    /** Refuses a file that would land outside the job's folder. */
    @Value.Check
    default void check() {
        files().keySet()
                .forEach(name -> checkArgument(name.matches("\\w[\\w.+-]*"), "'%s' is not a plain file name", name));
    }

    /** Starts an empty outcome. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds an {@link Outcome}. */
    final class Builder extends ImmutableOutcome.Builder {}
}
