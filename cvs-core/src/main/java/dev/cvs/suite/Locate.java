package dev.cvs.suite;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.result.Percent;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** Runs a job on small groups of its nodes, with changing partners, to find out which node or link is at fault. */
@Value.Immutable
public interface Locate {
    /** Groups are compared by their worst value of this metric, which must have a good direction. */
    @Help("The metric by which groups are compared.")
    String metric();

    /** Narrows the comparison to measurements with these labels. */
    @Help("Compare only the measurements with these labels.")
    Map<String, String> where();

    /** The nodes in each group. */
    @Help("The nodes in each group.")
    @Value.Default
    default int groupSize() {
        return 2;
    }

    /** The least number of rounds. More rounds find faults that come and go. */
    @Help("The least number of rounds. More find intermittent faults.")
    @Value.Default
    default int rounds() {
        return 2;
    }

    /** The smallest slowdown of a node that the search must find. Default: 10%, or twice the tolerance if that is more. */
    @Help("The smallest slowdown to find. Default: 10%, or twice the tolerance.")
    Optional<Percent> sensitivity();

    /** A smaller slowdown is never a fault, however steady the figures are. Default: half the sensitivity. */
    @Help("A smaller slowdown is never a fault. Default: half the sensitivity.")
    @Value.Default
    default Percent tolerance() {
        return new Percent(sensitivity().map(Percent::value).orElse(10.0) / 2);
    }

    /** The rounds that may be added to the planned ones until the search can decide. If they run out, the job is an {@code ERROR}. */
    @Help("The rounds that may be added until the search can decide.")
    @Value.Default
    default int extraRounds() {
        return 30;
    }

    /** Whether every pair of nodes is run, which takes about as many rounds as there are nodes. */
    @Help("Run every pair of nodes, to find a bad pair.")
    @Value.Default
    default boolean exhaustive() {
        return false;
    }

    /** Whether the healthy nodes then run all together, and are halved for as long as that fails. */
    @Help("Then run the healthy nodes together, and halve them if that fails.")
    @Value.Default
    default boolean atScale() {
        return false;
    }

    /** Refuses a search that could not tell nodes apart. */
    @Value.Check
    default void check() {
        checkArgument(groupSize() >= 2, "group_size must be at least 2");
        checkArgument(rounds() >= 2 && rounds() <= 1000, "rounds must be between 2 and 1000");
        checkArgument(tolerance().value() < 100, "tolerance must be below 100%");
        sensitivity()
                .ifPresent(least -> checkArgument(
                        least.value() > tolerance().value() && least.value() < 100,
                        "sensitivity must be above tolerance, and below 100%"));
        checkArgument(extraRounds() >= 1 && extraRounds() <= 1000, "extra_rounds must be between 1 and 1000");
        checkArgument(!exhaustive() || groupSize() == 2, "exhaustive needs a group_size of 2");
    }

    /** Starts a search by the metric. */
    static Builder by(String metric) {
        return new Builder().metric(metric);
    }

    /** Builds a {@link Locate}. */
    final class Builder extends ImmutableLocate.Builder {}
}
