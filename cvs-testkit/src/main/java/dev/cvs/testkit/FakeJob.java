package dev.cvs.testkit;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import dev.cvs.internal.shared.HostList;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a job finds, for a test that need not know the job's scripts. Gates, {@code needs}, conditions, {@code locate} and the
 * verdicts are the engine's own. It is immutable; each method returns a changed copy.
 *
 * <pre>{@code
 * FakeOrchestrator cluster = FakeOrchestrator.of("n[1-4]")
 *         .job("rccl", FakeJob.ok().measure("peak_bus_bw", 320))
 *         .job("megatron", FakeJob.ok().crashOn("n3"));
 * }</pre>
 */
public final class FakeJob {
    static final String CRASH = "crash";

    /** A value for some nodes, or else for all. */
    record Value(Optional<Set<String>> nodes, String metric, double value) {}

    final List<Value> values;
    final List<Finding> faults;
    final Optional<Duration> length;

    private FakeJob(List<Value> values, List<Finding> faults, Optional<Duration> length) {
        this.values = values;
        this.faults = faults;
        this.length = length;
    }

    /** Finds every node good, at once, and measures nothing. A gate on a metric that is not measured is an {@code ERROR}. */
    public static FakeJob ok() {
        return new FakeJob(List.of(), List.of(), Optional.of(Duration.ZERO));
    }

    /** Measures this on every node, under whichever labels the job's gates ask for. */
    public FakeJob measure(String metric, double value) {
        return with(new Value(Optional.empty(), metric, value));
    }

    /**
     * Measures this on the nodes of a host list, in the place of any earlier value. Where the nodes work together, as in {@code
     * rccl}, a group measures the worst of its members' values.
     */
    public FakeJob measureOn(String hostList, String metric, double value) {
        return with(new Value(Optional.of(Set.copyOf(HostList.expand(hostList))), metric, value));
    }

    /** Finds a fault of the nodes of a host list, and the others good. */
    public FakeJob failOn(String hostList, String code, String message) {
        List<Finding> more = new ArrayList<>(faults);
        HostList.expand(hostList)
                .forEach(node -> more.add(Finding.fail(code, message).on(node)));
        return new FakeJob(values, List.copyOf(more), length);
    }

    /** Crashes on the nodes of a host list. Where the nodes work together, the others are {@code ERROR}, as victims. */
    public FakeJob crashOn(String hostList) {
        return failOn(hostList, CRASH, "the fake job crashed");
    }

    /** Takes this long, in virtual time. */
    public FakeJob take(Duration duration) {
        checkArgument(!duration.isNegative(), "a job cannot take a negative time");
        return new FakeJob(values, faults, Optional.of(duration));
    }

    /** Never ends, and shows no progress. */
    public FakeJob hang() {
        return new FakeJob(values, faults, Optional.empty());
    }

    /** The nodes that it names. */
    List<String> nodes() {
        return Stream.concat(
                        values.stream().flatMap(value -> value.nodes().orElse(Set.of()).stream()),
                        faults.stream().flatMap(fault -> fault.node().stream()))
                .toList();
    }

    private FakeJob with(Value value) {
        return new FakeJob(
                ImmutableList.<Value>builder().addAll(values).add(value).build(), faults, length);
    }
}
