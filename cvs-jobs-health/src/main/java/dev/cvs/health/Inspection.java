package dev.cvs.health;

import dev.cvs.Numbers;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Inventory;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One {@link Check} on one node: what its probes read, and where it says what it found. Whatever is reported is
 * attributed to that node. A check that neither measures nor {@linkplain #confirm confirms} anything cannot pass.
 *
 * <p>Only CVS implements it, and may add methods. In a test, mock it.
 */
public interface Inspection {
    /** The job's configuration. */
    HealthConfig config();

    /** What the check's probe of this name did. */
    ProbeReading reading(String probe);

    /**
     * The output of a probe that succeeded. Otherwise this reports why not: a hang is {@code FAIL}, a missing tool is
     * {@link #unavailable}, and anything else is {@code ERROR}.
     */
    Optional<List<LogLine>> output(String probe);

    /** Records a value of one of the check's metrics. */
    void measure(Measurement measurement);

    /**
     * The values of a metric that have been measured on this node so far, by any check. An {@linkplain Check#exclusive
     * exclusive} check is judged after all quick ones.
     */
    List<Measurement> measured(String metric);

    /** Says that the check saw what it looks for, where there is nothing to measure. */
    void confirm();

    /** Records a fault, a doubt or a warning. */
    void report(Finding finding);

    /** Says that a tool, a device or a permission is lacking: {@code ERROR}, or a warning if the check is optional. */
    void unavailable(String why);

    /** Adds a part to the node's inventory. */
    void part(Inventory.Part part);

    /** Records a version or a setting, which is not judged. */
    void fact(String name, String value);

    /**
     * Records a fact that must equal the expected value exactly or, if there is none, what most other nodes have. The
     * name is also the code of the finding.
     */
    void expect(String name, String value, Optional<String> expected, @Nullable LogLine evidence);

    /**
     * Holds a value to what most other nodes have, without recording it or taking it as evidence. The first word of the
     * name is the code of the finding.
     */
    void compare(String name, String value);

    /**
     * Like {@link #compare}, for something that a fault can only lower. A node is never blamed for having more, and does not
     * pass with less because most nodes have less. The finding has the labels and the evidence of {@code standing}.
     */
    void compareWithBest(String name, String value, Measurement standing);

    /** Like {@link #expect} with no expected value, for a count or a rate that is held to the best node's. */
    default void expectBest(String name, double amount, String unit, @Nullable LogLine evidence) {
        String value = Numbers.format(amount, unit);
        Measurement standing = Metric.higher(name, unit).measured(amount);
        confirm();
        fact(name, value);
        compareWithBest(name, value, evidence == null ? standing : standing.shownBy(evidence));
    }

    /** Like {@link #compare}, for a quantity that may be this far from the nodes' median or, if more is better, from the best. */
    void compareNear(String name, Measurement value, Percent tolerance);
}
