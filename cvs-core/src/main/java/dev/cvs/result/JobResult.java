package dev.cvs.result;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.cvs.internal.shared.LabelText;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** What one job, or one cell of a matrix, found. */
@Value.Immutable
@JsonDeserialize(builder = JobResult.Builder.class)
@JsonPropertyOrder({"name", "type", "labels", "verdict", "gated", "started", "seconds", "nodes", "findings"})
public interface JobResult {
    /** The fact that lists, as a host list, the good nodes which ran a retest along with its own. */
    String PARTNERS = "partners";

    /** The fact that lists the good nodes whose earlier values the {@code outlier} gates of a retest counted. */
    String PEERS = "peers";

    /** The fact that names the columns of the table which the job prints, separated by commas. Reports label a quoted row with them. */
    String COLUMNS = "columns";

    /** The job's name in the suite. The cells of a matrix share it. */
    String name();

    /** The job type. */
    String type();

    /** The matrix values of this cell. */
    Map<String, String> labels();

    /** The job's verdict. */
    Verdict verdict();

    /** Whether any threshold limited a value. A pass without one says nothing about performance. */
    boolean gated();

    /** When it began. */
    Instant started();

    /** How long it took, cleanup included. */
    double seconds();

    /** The verdict of each node that the job was meant for, in the cluster's order. */
    Map<String, Verdict> nodes();

    /** Faults, reasons for doubt, and warnings. */
    List<Finding> findings();

    /** The metrics that the job type declared. */
    List<Metric> metrics();

    /** The gates that were applied. */
    List<Threshold> thresholds();

    /** Every value that was measured. */
    List<Measurement> measurements();

    /** How quantities changed while the job ran. */
    List<Series> series();

    /** See {@link dev.cvs.job.Outcome#facts}. */
    Map<String, String> facts();

    /** What each node is made of, if the job looked. Health jobs do. */
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    Map<String, Inventory> inventory();

    /** The groups that were tried, if the job ran with {@code locate}. */
    Optional<Location> location();

    /** The job's logs, relative to the run folder. */
    List<String> logs();

    /** The name with the cell's labels, as in {@code sweep[size=8]}. */
    default String title() {
        return LabelText.of(name(), labels());
    }

    /** Starts an empty result. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link JobResult}. */
    final class Builder extends ImmutableJobResult.Builder {}
}
