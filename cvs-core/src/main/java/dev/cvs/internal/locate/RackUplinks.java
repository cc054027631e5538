package dev.cvs.internal.locate;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Finds racks whose nodes do well with each other and badly with everyone else. */
final class RackUplinks {
    private RackUplinks() {}

    /** The trials that the faults account for are marked as explained. */
    static List<Fault> blame(SearchedNodes roster, TrialIndex evidence) {
        List<Trial> crossing =
                evidence.all().stream().filter(roster::crossesRacks).toList();
        if (crossing.isEmpty()) {
            return List.of();
        }
        Set<String> goodAtHome = evidence.all().stream()
                .filter(trial -> evidence.isGood(trial) && !roster.crossesRacks(trial))
                .flatMap(trial -> trial.nodes().stream())
                .collect(toSet());
        if (evidence.bad(crossing).size() == crossing.size() && involves(crossing, goodAtHome::contains, 3)) {
            evidence.explain(crossing);
            return List.of(new Fault(Fault.Kind.BAD_UPLINK, roster.nodes(), crossing));
        }
        ListMultimap<String, Trial> byRack =
                MultimapBuilder.treeKeys().arrayListValues().build();
        crossing.forEach(
                trial -> trial.nodes().stream().map(roster::rack).distinct().forEach(rack -> byRack.put(rack, trial)));
        List<String> worstFirst = byRack.keySet().stream()
                .filter(rack -> !rack.isEmpty())
                .sorted(Comparator.comparingDouble(rack -> -evidence.meanDeficit(byRack.get(rack))))
                .toList();
        List<Fault> faults = new ArrayList<>();
        for (String rack : worstFirst) {
            List<Trial> leaving = evidence.open(byRack.get(rack));
            Predicate<String> inRack = node -> roster.rack(node).equals(rack);
            // A few dead nodes pull the mean down too, but leave the rest of the rack's groups as fast as ever.
            if (evidence.areSteadilyBad(leaving, worstFirst.size(), 1)
                    && evidence.areSteadilyBad(evidence.bestOf(leaving, Math.max(2, leaving.size() / 2)), 1, 1)
                    && involves(leaving, inRack.and(goodAtHome::contains), 2)
                    && involves(leaving, inRack.negate(), 2)) {
                evidence.explain(leaving);
                faults.add(new Fault(
                        Fault.Kind.BAD_UPLINK,
                        roster.nodes().stream().filter(inRack).toList(),
                        Optional.of(rack),
                        leaving));
            }
        }
        return faults;
    }

    private static boolean involves(List<Trial> trials, Predicate<String> kind, int least) {
        return trials.stream()
                        .flatMap(trial -> trial.nodes().stream())
                        .filter(kind)
                        .distinct()
                        .count()
                >= least;
    }
}
