package dev.cvs.internal.locate;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Chooses the groups of one round: each node in doubt gets the best-proven partners that it has not met, and the rest meet each other.
 * All nodes run, so that the fabric is as busy in every round. The first round stays within racks and later ones cross them.
 */
final class RoundPlanner {
    /** A blamed node that has been bad this often has no more to show, and may cost a whole timeout each round. */
    private static final int RUNS_TO_RETIRE = 3;

    private final SearchedNodes roster;
    private final int size;
    private final int round;
    private final SearchFindings soFar;
    private final TrialIndex evidence;
    private final Set<String> badRacks;
    private final Map<String, Integer> goodRuns = new HashMap<>();

    RoundPlanner(SearchedNodes roster, int size, int round, List<Trial> trials, SearchFindings soFar) {
        this.roster = roster;
        this.size = size;
        this.round = round;
        this.soFar = soFar;
        evidence = new TrialIndex(trials, soFar.baseline());
        badRacks =
                soFar.faults().stream().flatMap(fault -> fault.rack().stream()).collect(toSet());
        trials.stream()
                .filter(evidence::isGood)
                .forEach(trial -> trial.nodes().forEach(node -> goodRuns.merge(node, 1, Integer::sum)));
    }

    /** The groups that are to be repeated come first, as they are. */
    List<List<String>> groups(List<List<String>> repeats) {
        List<String> free = new ArrayList<>(roster.nodes());
        repeats.forEach(free::removeAll);
        soFar.faults(Fault.Kind.FAULTY_NODE).stream()
                .filter(fault -> fault.trials().size() >= RUNS_TO_RETIRE)
                .forEach(fault -> free.removeAll(fault.nodes()));
        // The same cluster gets the same groups, so that two runs can be compared and one can be resumed.
        Collections.shuffle(free, new Random(round));
        if (round == 1) {
            free.sort(Comparator.comparing(roster::rack));
        }
        Set<String> cleared = Sets.difference(Set.copyOf(soFar.healthy()), soFar.suspects());
        Predicate<String> inDoubt = node -> round > 1 && !cleared.contains(node);
        Deque<String> doubted = free.stream()
                .filter(inDoubt)
                .sorted(Comparator.comparingInt(this::goodRuns))
                .collect(toCollection(ArrayDeque::new));
        List<String> proven = free.stream().filter(inDoubt.negate()).collect(toCollection(ArrayList::new));
        sitOut(proven, free.size() % size);
        Deque<String> partners = proven.stream()
                .sorted(Comparator.comparingInt(node -> -goodRuns(node)))
                .collect(toCollection(ArrayDeque::new));
        List<List<String>> groups = new ArrayList<>(repeats);
        while (doubted.size() + partners.size() >= size) {
            List<String> group = new ArrayList<>(List.of(doubted.isEmpty() ? partners.remove() : doubted.remove()));
            while (group.size() < size) {
                group.add(takePartner(group, partners, doubted));
            }
            groups.add(group);
        }
        List<List<String>> dealt = groups.subList(repeats.size(), groups.size());
        mixLast(dealt, inDoubt);
        // Heads change too, since some faults show only on the head.
        dealt.forEach(group -> Collections.rotate(group, round));
        return groups;
    }

    /** The last group is whoever was left. If they have met, one changes places with a member of a group in no doubt. */
    private void mixLast(List<List<String>> groups, Predicate<String> inDoubt) {
        for (int index = groups.size() - 2; index >= 0 && haveMet(groups.get(groups.size() - 1)); index--) {
            List<String> last = new ArrayList<>(groups.get(groups.size() - 1));
            List<String> other = new ArrayList<>(groups.get(index));
            last.set(size - 1, other.set(size - 1, last.get(size - 1)));
            if (groups.get(index).stream().noneMatch(inDoubt) && !haveMet(last) && !haveMet(other)) {
                groups.set(groups.size() - 1, last);
                groups.set(index, other);
            }
        }
    }

    private boolean haveMet(List<String> group) {
        return !isStranger(group.get(size - 1), group.subList(0, size - 1));
    }

    private boolean isStranger(String node, List<String> group) {
        return evidence.of(node).stream().allMatch(trial -> Collections.disjoint(trial.nodes(), group));
    }

    /** Those who have run most make room, so that every node is covered. */
    private void sitOut(List<String> proven, int count) {
        if (count > 0) {
            proven.removeAll(Lists.reverse(proven).stream()
                    .sorted(Comparator.comparingInt(node -> -evidence.of(node).size()))
                    .limit(count)
                    .toList());
        }
    }

    private String takePartner(List<String> group, Deque<String> partners, Deque<String> doubted) {
        String rack = roster.rack(group.get(0));
        // Behind a bad uplink, only a neighbour can show that a node itself is good.
        boolean atHome = round == 1 || (badRacks.contains(rack) && goodRuns(group.get(0)) == 0);
        Predicate<String> placed =
                node -> roster.racks().isEmpty() || roster.rack(node).equals(rack) == atHome;
        Predicate<String> stranger = node -> isStranger(node, group);
        return take(partners.iterator(), placed.and(stranger))
                .or(() -> atHome ? take(doubted.descendingIterator(), placed.and(stranger)) : Optional.empty())
                .or(() -> take(partners.iterator(), stranger))
                .or(() -> take(partners.iterator(), node -> true))
                .or(() -> take(doubted.descendingIterator(), stranger))
                .orElseGet(doubted::removeLast);
    }

    private static Optional<String> take(Iterator<String> pool, Predicate<String> wanted) {
        Optional<String> found = Iterators.tryFind(pool, wanted::test).toJavaUtil();
        found.ifPresent(node -> pool.remove());
        return found;
    }

    private int goodRuns(String node) {
        return goodRuns.getOrDefault(node, 0);
    }
}
