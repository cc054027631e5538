package dev.cvs.testkit;

import com.google.common.collect.Iterables;
import dev.cvs.cluster.Node;
import dev.cvs.internal.locate.Search;
import dev.cvs.internal.locate.SearchFindings;
import dev.cvs.internal.locate.Trial;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Locate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/** Seeded searches on simulated clusters with 3% noise. Its main method prints the table of docs/locate.md. */
final class LocateCampaign {
    static final int TRIALS = 1000;

    /** Injects faults, and says which nodes or racks are to blame. */
    interface Scenario {
        Set<String> inject(SimulatedCluster cluster, List<Node> nodes, Random random);
    }

    /** Counts of trials. */
    record Tally(int exact, int exactInThreeRounds, int twoRounds, int falseBlame, int passed) {}

    /** A finished search. */
    record Searched(SearchFindings found, List<Trial> trials) {
        int rounds() {
            return Iterables.getLast(trials).round();
        }
    }

    private LocateCampaign() {}

    static Scenario healthy() {
        return (cluster, nodes, random) -> Set.of();
    }

    /** Up to five nodes, or two of sixteen; each gets one of the slowdowns. */
    static Scenario slowed(double... slowdowns) {
        return (cluster, nodes, random) -> {
            Set<String> faulty = new HashSet<>();
            for (int count = 1 + random.nextInt(nodes.size() <= 16 ? 2 : 5); faulty.size() < count; ) {
                String node = nodes.get(random.nextInt(nodes.size())).name();
                if (faulty.add(node)) {
                    cluster.slow(node, slowdowns[random.nextInt(slowdowns.length)]);
                }
            }
            return faulty;
        };
    }

    static Scenario uplink() {
        return (cluster, nodes, random) -> {
            String rack = nodes.get(random.nextInt(nodes.size())).rack().orElseThrow();
            cluster.slowUplink(rack, 0.2);
            return Set.of(rack);
        };
    }

    static Scenario intermittent() {
        return (cluster, nodes, random) -> {
            String node = nodes.get(random.nextInt(nodes.size())).name();
            cluster.intermittent(node, SimulatedCluster.DEAD, 0.5);
            return Set.of(node);
        };
    }

    /** With a rack size of 0 there are no racks. */
    static List<Node> nodes(int count, int rackSize) {
        return IntStream.range(0, count)
                .mapToObj(index -> Node.builder()
                        .name("n" + (index + 1))
                        .rack(rackSize == 0 ? Optional.empty() : Optional.of("r" + (index / rackSize + 1)))
                        .build())
                .toList();
    }

    static Searched search(List<Node> nodes, SimulatedCluster cluster, Locate options) {
        Search search = new Search(nodes, options, Metric.Better.HIGHER);
        List<Trial> trials = new ArrayList<>();
        List<List<String>> groups = search.nextRound(trials);
        for (int round = 1; !groups.isEmpty(); round++, groups = search.nextRound(trials)) {
            for (List<String> group : groups) {
                OptionalDouble figure = cluster.measure(group);
                trials.add(new Trial(
                        round, group, figure.isPresent() ? Verdict.PASS : Verdict.FAIL, figure, Optional.empty()));
            }
        }
        return new Searched(search.diagnose(trials), trials);
    }

    static Tally run(List<Node> nodes, Scenario scenario, int rounds, int trials) {
        int[] counts = new int[5];
        Locate options = Locate.by(SimulatedCluster.METRIC).rounds(rounds).build();
        Random random = new Random(nodes.size());
        for (int trial = 0; trial < trials; trial++) {
            SimulatedCluster cluster =
                    SimulatedCluster.of(nodes, random.nextLong()).noise(0.03);
            Set<String> faulty = scenario.inject(cluster, nodes, random);
            Searched searched = search(nodes, cluster, options);
            Set<String> blamed = new HashSet<>(searched.found().culprits());
            searched.found().faults().forEach(fault -> fault.rack().ifPresent(blamed::add));
            counts[0] += blamed.equals(faulty) ? 1 : 0;
            counts[1] += blamed.equals(faulty) && searched.rounds() <= 3 ? 1 : 0;
            counts[2] += searched.rounds() == 2 ? 1 : 0;
            counts[3] += faulty.containsAll(blamed) ? 0 : 1;
            counts[4] += searched.found().healthy().size() == nodes.size() ? 1 : 0;
        }
        return new Tally(counts[0], counts[1], counts[2], counts[3], counts[4]);
    }

    public static void main(String[] arguments) {
        for (String argument : arguments) {
            int size = Integer.parseInt(argument);
            List<Node> plain = nodes(size, 0);
            List<Node> racked = nodes(size, size <= 16 ? 4 : 16);
            print(size, "healthy", plain, healthy(), 2);
            print(size, "20% or dead", plain, slowed(0.2, SimulatedCluster.DEAD), 2);
            print(size, "20%", plain, slowed(0.2), 2);
            print(size, "10%", plain, slowed(0.1), 2);
            print(size, "10%", plain, slowed(0.1), 6);
            print(size, "5%", plain, slowed(0.05), 2);
            print(size, "5%", plain, slowed(0.05), 10);
            print(size, "20% or dead, racks", racked, slowed(0.2, SimulatedCluster.DEAD), 2);
            print(size, "uplink 20%", racked, uplink(), 2);
            print(size, "intermittent", plain, intermittent(), 2);
            print(size, "intermittent", plain, intermittent(), 10);
        }
    }

    private static void print(int size, String name, List<Node> nodes, Scenario scenario, int rounds) {
        System.out.printf(
                "%4d nodes  %-20s rounds: %-2d  %s%n", size, name, rounds, run(nodes, scenario, rounds, TRIALS));
    }
}
