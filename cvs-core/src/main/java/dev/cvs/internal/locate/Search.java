package dev.cvs.internal.locate;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.cluster.Node;
import dev.cvs.result.Metric;
import dev.cvs.suite.Locate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** A search for the faults among some nodes. It keeps no state: both answers follow from the trials so far. */
public final class Search {
    /** Below this many nodes, too few pairs run in a round for them to be compared with each other. */
    private static final int MIN_FLEET = 8;

    /** The rounds that may be added to settle what is in doubt. */
    private static final int MAX_FURTHER_ROUNDS = 4;

    private static final int MAX_FURTHER_CYCLES = 2;
    private static final int MAX_EASILY_MASKED = 64;
    private static final int MAX_SET_ASIDE = 4;

    private final SearchedNodes searched;
    private final Locate options;
    private final Metric.Better better;
    private final boolean small;
    private final boolean large;
    private final Budget budget;

    /**
     * Numbers of rounds.
     *
     * @param cycle after so many, the pattern of groups begins anew
     * @param planned so many are run in any case
     * @param early up to this one, any doubt earns another
     * @param last up to this one, only noise does
     */
    private record Budget(int cycle, int planned, int early, int last) {}

    /** There must be enough nodes for one group. */
    public Search(List<Node> nodes, Locate options, Metric.Better better) {
        checkArgument(nodes.size() >= options.groupSize(), "too few nodes for one group");
        searched = SearchedNodes.of(nodes);
        this.options = options;
        this.better = better;
        small = nodes.size() < MIN_FLEET && options.groupSize() == 2;
        large = LargeGroups.suit(nodes.size(), options.groupSize());
        budget = budget(nodes.size());
    }

    /** The disjoint groups of the next round, each with its head first; none once the search is over. */
    public List<List<String>> nextRound(List<Trial> trials) {
        List<Trial> grouped = ofGroups(trials);
        SearchFindings found = ofGroupsAlone(grouped);
        int round = 1 + trials.stream().mapToInt(Trial::round).max().orElse(0);
        List<List<String>> groups = grouped.size() == trials.size() ? groups(round, grouped, found) : List.of();
        return groups.isEmpty() && options.atScale() ? halving(trials, found).pending() : groups;
    }

    /** What the trials show. */
    public SearchFindings diagnose(List<Trial> trials) {
        SearchFindings grouped = ofGroupsAlone(ofGroups(trials));
        List<Fault> atScale = halving(trials, grouped).faults();
        List<String> healthy = new ArrayList<>(grouped.healthy());
        atScale.forEach(fault -> healthy.removeAll(Set.copyOf(fault.nodes())));
        return new SearchFindings(
                Stream.concat(grouped.faults().stream(), atScale.stream()).toList(),
                healthy,
                grouped.suspects(),
                grouped.couldHide(),
                grouped.baseline());
    }

    private List<List<String>> groups(int round, List<Trial> trials, SearchFindings found) {
        boolean hopeless = !found.faults(Fault.Kind.ALL_GROUPS_BAD).isEmpty() && round > Math.max(2, budget.cycle);
        if (round > budget.last || hopeless) {
            return List.of();
        }
        boolean early = round <= budget.early;
        boolean owed = round <= budget.planned
                || (hasRivals() && !found.undecided(options).isEmpty() && (early || canDecide(found, budget.last)));
        boolean inDoubt = owed || (early && hasRivals() && hasLooseEnds(found));
        if (large) {
            return inDoubt ? LargeGroups.groups(searched.nodes(), options.groupSize(), round, trials) : List.of();
        }
        if (small) {
            return inDoubt ? AllPairs.round(searched.nodes(), round) : List.of();
        }
        List<List<String>> repeats = early ? repeats(trials, found, options.exhaustive()) : List.of();
        if (options.exhaustive()) {
            return owed ? AllPairs.round(searched.nodes(), round) : repeats;
        }
        return owed || (early && !(repeats.isEmpty() && isSettled(found, round - 1, budget.planned)))
                ? new RoundPlanner(searched, options.groupSize(), round, trials, found).groups(repeats)
                : List.of();
    }

    private Budget budget(int nodes) {
        int cycle = large
                ? LargeGroups.rounds(nodes, options.groupSize())
                : small || options.exhaustive() ? AllPairs.cycle(nodes) : 1;
        int planned = Math.max(options.rounds(), small ? 2 * cycle : cycle);
        // A crash may cost a whole timeout in each round, so it gets few of them. Few nodes give few figures, and get
        // whole cycles.
        int further = large ? MAX_FURTHER_CYCLES * planned : small ? MAX_FURTHER_CYCLES * cycle : MAX_FURTHER_ROUNDS;
        return new Budget(cycle, planned, planned + further, planned + options.extraRounds());
    }

    /** Whether more than one group can be formed. */
    private boolean hasRivals() {
        return searched.nodes().size() > options.groupSize();
    }

    private static boolean hasLooseEnds(SearchFindings found) {
        return !found.faults(Fault.Kind.UNEXPLAINED).isEmpty()
                || !found.suspects().isEmpty();
    }

    /** Where the noise is so great that all rounds together would not do, they are not worth running. */
    private boolean canDecide(SearchFindings found, int rounds) {
        return found.baseline().noise() * 2 / Math.sqrt(rounds)
                < SearchFindings.sensitivity(options).fraction();
    }

    private boolean isSettled(SearchFindings found, int done, int planned) {
        Set<String> placed = new HashSet<>(found.healthy());
        found.faults().forEach(fault -> placed.addAll(fault.nodes()));
        // After two rounds, a blame rests on partners that have run well only once.
        boolean confirmed = found.faults().isEmpty() || done > 2;
        return confirmed
                && placed.size() == searched.nodes().size()
                && found.faults(Fault.Kind.UNEXPLAINED).isEmpty()
                && (found.suspects().isEmpty() || done > planned);
    }

    /**
     * Groups that have run once, and that a second run would tell more of: whether a bad one whose members do well apart is a
     * bad pair, and whether one far ahead of the rest was a fluke.
     */
    private static List<List<String>> repeats(List<Trial> trials, SearchFindings found, boolean allPairs) {
        TrialIndex evidence = new TrialIndex(trials, found.baseline());
        Stream<Trial> badTogether = found.faults().stream()
                .filter(fault -> fault.kind() == Fault.Kind.UNEXPLAINED
                        || (allPairs && fault.kind() == Fault.Kind.INTERMITTENT_NODE))
                .flatMap(fault -> fault.trials().stream())
                .filter(trial -> trial.nodes().stream()
                        .allMatch(node -> evidence.of(node).stream()
                                        .filter(evidence::isGood)
                                        .count()
                                >= 3));
        Set<String> taken = new HashSet<>();
        List<List<String>> repeats = new ArrayList<>();
        Stream.concat(badTogether, trials.stream().filter(found.baseline()::isAhead))
                .forEach(trial -> {
                    if (evidence.repeats(trial).size() == 1 && Collections.disjoint(taken, trial.nodes())) {
                        taken.addAll(trial.nodes());
                        repeats.add(trial.nodes());
                    }
                });
        return repeats;
    }

    private SearchFindings ofGroupsAlone(List<Trial> grouped) {
        return FaultInference.of(searched, grouped, baseline(grouped), !small && !options.exhaustive());
    }

    /**
     * Among few groups, those of a slow node widen the noise enough to hide it. So the slowest nodes are set aside, if they
     * then look slow against the rest.
     */
    private GroupBaseline baseline(List<Trial> grouped) {
        GroupBaseline plain = new GroupBaseline(grouped, better, options.tolerance(), small, Set.of(), Map.of());
        Map<Integer, Double> lifts = small ? Map.of() : RoundLevels.lifts(searched, grouped, plain);
        Function<Set<String>, GroupBaseline> without =
                nodes -> new GroupBaseline(grouped, better, options.tolerance(), small, nodes, lifts);
        GroupBaseline chosen = lifts.isEmpty() ? plain : without.apply(Set.of());
        int size = searched.nodes().size();
        if (size > MAX_EASILY_MASKED) {
            return chosen;
        }
        TrialIndex rest = new TrialIndex(grouped, chosen);
        Map<String, List<Trial>> slowest = new HashMap<>();
        for (int count = 0; count < Math.min(MAX_SET_ASIDE, Math.max(2, size / 6)); count++) {
            String node = Collections.max(
                    searched.nodes(), Comparator.comparingDouble(other -> rest.weight(rest.open(rest.of(other)))));
            slowest.putIfAbsent(node, rest.open(rest.of(node)));
            rest.explain(rest.of(node));
            TrialIndex against = new TrialIndex(List.of(), without.apply(slowest.keySet()));
            if (rest.open(grouped).stream().anyMatch(Trial::passed)
                    && slowest.values().stream()
                            .allMatch(own -> against.looksSlow(own, FaultInference.FALSE_SUSPICION / size))) {
                chosen = against.baseline;
            }
        }
        return chosen;
    }

    private HalvingSearch halving(List<Trial> trials, SearchFindings found) {
        List<Trial> larger = trials.stream()
                .filter(trial -> trial.nodes().size() > options.groupSize())
                .toList();
        return new HalvingSearch(found.healthy(), larger, options.groupSize(), found.baseline());
    }

    private List<Trial> ofGroups(List<Trial> trials) {
        return trials.stream()
                .filter(trial -> trial.nodes().size() == options.groupSize())
                .toList();
    }
}
