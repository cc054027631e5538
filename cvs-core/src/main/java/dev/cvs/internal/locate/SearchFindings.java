package dev.cvs.internal.locate;

import static java.util.stream.Collectors.toSet;

import dev.cvs.suite.Locate;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * What the trials so far show.
 *
 * @param healthy the nodes that ran well and are in no fault, in the cluster's order
 * @param suspects nodes that look slow, though not enough to be blamed
 */
public record SearchFindings(List<Fault> faults, List<String> healthy, Set<String> suspects, GroupBaseline baseline) {
    private static final double MUST_SEE = 0.25;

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

    /** How slow a healthy node could be without showing, if the noise makes that more than a search must see. */
    OptionalDouble leastVisible(List<Trial> trials, int nodes, Locate options) {
        return healthy.stream()
                .limit(1)
                .mapToLong(node -> trials.stream()
                        .filter(trial -> trial.nodes().contains(node))
                        .count())
                .mapToDouble(runs -> baseline.leastVisible((int) runs, nodes))
                .filter(least -> least > Math.max(MUST_SEE, options.tolerance().fraction() * 1.01))
                .findAny();
    }

    List<Fault> faults(Fault.Kind kind) {
        return faults.stream().filter(fault -> fault.kind() == kind).toList();
    }
}
