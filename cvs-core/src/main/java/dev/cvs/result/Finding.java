package dev.cvs.result;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import dev.cvs.log.LogLine;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Something that went wrong, or that a reader should know.
 *
 * @param verdict {@code FAIL} or {@code ERROR}; {@code PASS} marks a warning
 * @param code a stable, short name for the kind of finding, such as {@code threshold}
 * @param node the node at fault; empty unless the evidence points at one
 * @param message the cause, in one line
 * @param metric the metric that it concerns, if it is about a measured value or a gate
 * @param value the figure that it speaks of, in the unit of its metric if it has one; under {@code ratio_to}, the ratio
 * @param limit the bound that the figure missed
 * @param labels the device, size or the like that it concerns
 * @param evidence the line that proves it
 */
public record Finding(
        Verdict verdict,
        String code,
        Optional<String> node,
        String message,
        Optional<String> metric,
        OptionalDouble value,
        OptionalDouble limit,
        Map<String, String> labels,
        Optional<LogLine> evidence) {
    /** The code of work that passed a deadline. A job that can tell which node hung reports it under this code. */
    public static final String TIMEOUT = "timeout";

    /**
     * The code of the warning that nodes were left out of a job because they did not pass what it needs. Its label of the
     * same name lists those jobs, and its label {@code nodes} the nodes, as a host list.
     */
    public static final String NEEDS = "needs";

    /** The label of a finding that shows only beside other nodes. A retest of that job takes partners to compare with. */
    public static final String AGAINST = "against";

    /** The label that names the health check which made a finding. */
    public static final String CHECK = "check";

    public Finding {
        checkArgument(
                verdict != null && code != null && message != null, "a finding needs a verdict, a code and a message");
        checkArgument(verdict != Verdict.SKIPPED, "a finding cannot be SKIPPED");
        labels = ImmutableMap.copyOf(labels);
    }

    /** Evidence of a fault. */
    public static Finding fail(String code, String message) {
        return of(Verdict.FAIL, code, message);
    }

    /** A reason why it was not possible to tell. */
    public static Finding error(String code, String message) {
        return of(Verdict.ERROR, code, message);
    }

    /** A remark that does not change the verdict. */
    public static Finding warning(String code, String message) {
        return of(Verdict.PASS, code, message);
    }

    /** A finding whose verdict is worked out. */
    public static Finding of(Verdict verdict, String code, String message) {
        return new Finding(
                verdict,
                code,
                Optional.empty(),
                message,
                Optional.empty(),
                OptionalDouble.empty(),
                OptionalDouble.empty(),
                Map.of(),
                Optional.empty());
    }

    /** Whether this stands in the way of a pass, which a warning does not. */
    public boolean blocks() {
        return verdict != Verdict.PASS;
    }

    /** The same finding, naming a node. */
    public Finding on(String node) {
        return new Finding(verdict, code, Optional.of(node), message, metric, value, limit, labels, evidence);
    }

    /** The same finding, naming nobody. Use it where nodes work together and the one that reports may be a victim. */
    public Finding onNobody() {
        return new Finding(verdict, code, Optional.empty(), message, metric, value, limit, labels, evidence);
    }

    /** The same finding with another verdict. */
    public Finding withVerdict(Verdict verdict) {
        return new Finding(verdict, code, node, message, metric, value, limit, labels, evidence);
    }

    /** The same finding in other words. */
    public Finding withMessage(String message) {
        return new Finding(verdict, code, node, message, metric, value, limit, labels, evidence);
    }

    /** The same finding with the figure that it speaks of, and the bound that this missed. */
    public Finding withValue(double value, double limit) {
        return new Finding(
                verdict,
                code,
                node,
                message,
                metric,
                OptionalDouble.of(value),
                OptionalDouble.of(limit),
                labels,
                evidence);
    }

    /** The same finding with more labels. */
    public Finding labelled(Map<String, String> more) {
        return new Finding(verdict, code, node, message, metric, value, limit, Labels.merge(labels, more), evidence);
    }

    /** The same finding with the label {@link #AGAINST}. */
    public Finding againstPeers() {
        return labelled(Map.of(AGAINST, "peers"));
    }

    /** The same finding with the line that proves it, if there is one. */
    public Finding shownBy(@Nullable LogLine line) {
        return line == null
                ? this
                : new Finding(
                        verdict, code, node, message, metric, value, limit, labels, Optional.of(Labels.excerpt(line)));
    }

    /** The same finding, naming the metric that it is about. */
    public Finding about(Metric subject) {
        return new Finding(verdict, code, node, message, Optional.of(subject.name()), value, limit, labels, evidence);
    }

    /** The same finding with the node, metric, value, labels and evidence of the measurement that it is about. */
    public Finding about(Measurement subject) {
        return new Finding(
                verdict,
                code,
                subject.node(),
                message,
                Optional.of(subject.metric()),
                value.isPresent() ? value : OptionalDouble.of(subject.value()),
                limit,
                subject.labels(),
                subject.evidence());
    }
}
