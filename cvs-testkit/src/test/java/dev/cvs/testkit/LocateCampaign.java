package dev.cvs.testkit;

import com.google.common.collect.Iterables;
import dev.cvs.cluster.Node;
import dev.cvs.internal.locate.Search;
import dev.cvs.internal.locate.SearchFindings;
import dev.cvs.internal.locate.Trial;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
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

/** Seeded searches on simulated clusters with 3% noise. Its main method prints the table of docs/performance.md. */
final class LocateCampaign {
    static final int TRIALS = 1000;

    /** Injects faults, and says which nodes or racks are to blame. */
    interface Scenario {
        Set<String> inject(SimulatedCluster cluster, List<Node> nodes, Random random);
    }

    /** Counts of trials, and the rounds of them all together. */
    record Tally(int exact, int exactInThreeRounds, int rounds, int falseBlame, int passed) {}

    /** What disturbs the figures beyond the Gaussian noise. */
    enum Weather {
        CALM,
        /** One run in fifty loses up to half its speed. */
        HEAVY_TAILS,
        /** One round in five loses up to a third. */
        BURSTS,
        /** Each round is 1% slower than the one before. */
        DRIFT
    }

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
            for (int count = 1 + random.nextInt(nodes.size() < 8 ? 1 : nodes.size() <= 16 ? 2 : 5);
                    faulty.size() < count; ) {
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
        return search(nodes, cluster, options, Weather.CALM, new Random(0));
    }

    private static Searched search(
            List<Node> nodes, SimulatedCluster cluster, Locate options, Weather weather, Random random) {
        Search search = new Search(nodes, options, Metric.Better.HIGHER);
        List<Trial> trials = new ArrayList<>();
        List<List<String>> groups = search.nextRound(trials);
        for (int round = 1; !groups.isEmpty(); round++, groups = search.nextRound(trials)) {
            double level = weather == Weather.DRIFT
                    ? Math.pow(0.99, round)
                    : weather == Weather.BURSTS && random.nextInt(5) == 0 ? 1 - random.nextDouble() / 3 : 1;
            for (List<String> group : groups) {
                double share =
                        weather == Weather.HEAVY_TAILS && random.nextInt(50) == 0 ? 1 - random.nextDouble() / 2 : level;
                OptionalDouble figure = cluster.measure(group).stream()
                        .map(speed -> speed * share)
                        .findAny();
                trials.add(new Trial(
                        round, group, figure.isPresent() ? Verdict.PASS : Verdict.FAIL, figure, Optional.empty()));
            }
        }
        return new Searched(search.diagnose(trials), trials);
    }

    static Tally run(List<Node> nodes, Scenario scenario, int rounds, int trials) {
        return run(
                nodes,
                scenario,
                Locate.by(SimulatedCluster.METRIC).rounds(rounds).build(),
                Weather.CALM,
                trials);
    }

    static Tally run(List<Node> nodes, Scenario scenario, Locate options, Weather weather, int trials) {
        int[] counts = new int[5];
        Random random = new Random(nodes.size());
        for (int trial = 0; trial < trials; trial++) {
            SimulatedCluster cluster =
                    SimulatedCluster.of(nodes, random.nextLong()).noise(0.03);
            Set<String> faulty = scenario.inject(cluster, nodes, random);
            Searched searched = search(nodes, cluster, options, weather, random);
            Set<String> blamed = blamed(searched.found());
            counts[0] += blamed.equals(faulty) ? 1 : 0;
            List<Trial> early =
                    searched.trials().stream().filter(run -> run.round() <= 3).toList();
            counts[1] += blamed(new Search(nodes, options, Metric.Better.HIGHER).diagnose(early))
                            .equals(faulty)
                    ? 1
                    : 0;
            counts[2] += searched.rounds();
            counts[3] += faulty.containsAll(blamed) ? 0 : 1;
            counts[4] += searched.found().healthy().size() == nodes.size()
                            && searched.found().undecided(options).isEmpty()
                    ? 1
                    : 0;
        }
        return new Tally(counts[0], counts[1], counts[2], counts[3], counts[4]);
    }

    private static Set<String> blamed(SearchFindings found) {
        Set<String> blamed = new HashSet<>(found.culprits());
        found.faults().forEach(fault -> fault.rack().ifPresent(blamed::add));
        return blamed;
    }

    static Locate finding(double percent) {
        return Locate.by(SimulatedCluster.METRIC)
                .sensitivity(new Percent(percent))
                .build();
    }

    /** Takes the number of trials, and then the sizes. */
    public static void main(String[] arguments) {
        int trials = Integer.parseInt(arguments[0]);
        for (String argument : List.of(arguments).subList(1, arguments.length)) {
            int size = Integer.parseInt(argument);
            List<Node> plain = nodes(size, 0);
            List<Node> racked = nodes(size, size <= 16 ? 4 : 16);
            print(size, "20% or dead", run(plain, slowed(0.2, SimulatedCluster.DEAD), 2, trials));
            print(size, "20% or dead, racks", run(racked, slowed(0.2, SimulatedCluster.DEAD), 2, trials));
            print(size, "uplink 20%", run(racked, uplink(), 2, trials));
            print(size, "intermittent", run(plain, intermittent(), 2, trials));
            print(size, "intermittent, 10 rounds", run(plain, intermittent(), 10, trials));
            print(size, "healthy, at 5%", run(plain, healthy(), finding(5), Weather.CALM, trials));
            print(size, "5%, at 5%", run(plain, slowed(0.05), finding(5), Weather.CALM, trials));
            for (Weather weather : Weather.values()) {
                print(size, "healthy, " + weather, run(plain, healthy(), finding(10), weather, trials));
                print(size, "10%, " + weather, run(plain, slowed(0.1), finding(10), weather, trials));
            }
        }
    }

    private static void print(int size, String name, Tally tally) {
        System.out.printf("%4d nodes  %-24s %s%n", size, name, tally);
    }
}
