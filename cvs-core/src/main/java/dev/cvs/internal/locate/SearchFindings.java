package dev.cvs.internal.locate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.cvs.result.Percent;
import dev.cvs.suite.Locate;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the trials so far show.
 *
 * @param healthy the nodes that ran well and are in no fault, in the cluster's order
 * @param suspects nodes that look slow, though not enough to be blamed
 * @param couldHide for each healthy node, the largest slowdown that it may have for all that its runs show, as a share
 */
public record SearchFindings(
        List<Fault> faults,
        List<String> healthy,
        Set<String> suspects,
        Map<String, Double> couldHide,
        GroupBaseline baseline) {

    public SearchFindings {
        faults = List.copyOf(faults);
        healthy = List.copyOf(healthy);
        suspects = Set.copyOf(suspects);
    }

    /** The nodes that are blamed. */
    public Set<String> culprits() {
        return faults.stream()
                .filter(Fault::blamesNode)
                .map(fault -> fault.nodes().get(0))
                .collect(toSet());
    }

    /** The smallest slowdown that a search must find. */
    static Percent sensitivity(Locate options) {
        double tolerance = options.tolerance().value();
        return options.sensitivity().orElse(new Percent(Math.max(10, Math.min(2 * tolerance, (100 + tolerance) / 2))));
    }

    /** The nodes that look healthy, and that could still be as slow as the search must find. */
    public List<String> undecided(Locate options) {
        double least = sensitivity(options).fraction();
        return healthy.stream()
                .filter(node -> requireNonNull(couldHide.get(node)) >= least)
                .toList();
    }

    List<Fault> faults(Fault.Kind kind) {
        return faults.stream().filter(fault -> fault.kind() == kind).toList();
    }
}
