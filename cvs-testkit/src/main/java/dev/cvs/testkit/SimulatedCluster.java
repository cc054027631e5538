package dev.cvs.testkit;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import dev.cvs.cluster.Node;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.command.OutputMetric;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Locate;
import dev.cvs.suite.Suite;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/**
 * A cluster with noise and faults, for trying {@link Locate}. A good group measures {@link #SPEED}, and any group runs at
 * the speed of its slowest member or link. The same seed gives the same figures, in whatever order groups run.
 *
 * <pre>{@code
 * SimulatedCluster cluster = SimulatedCluster.of(Node.list("n[1-64]"), 1).noise(0.03).slow("n7", 0.2);
 * RunResult result = cluster.run(Locate.by(SimulatedCluster.METRIC).build());
 * }</pre>
 */
public final class SimulatedCluster {
    /** The name of the metric that its job measures. */
    public static final String METRIC = "speed";

    /** What a good group measures, before noise. */
    public static final double SPEED = 100;

    /** The slowdown at which a group fails instead of being slow. */
    public static final double DEAD = 1;

    private static final CommandConfig CONFIG = CommandConfig.builder()
            .run("simulate")
            .runOn(CommandConfig.RunOn.HEAD)
            .addMetrics(OutputMetric.named(METRIC, METRIC + " (\\S+)")
                    .better(Metric.Better.HIGHER)
                    .build())
            .build();

    private record Slowdown(Predicate<List<String>> strikes, double share, double probability) {}

    private final List<Node> nodes;
    private final long seed;
    private final List<Slowdown> faults = new CopyOnWriteArrayList<>();
    private final Map<List<String>, Integer> runs = new ConcurrentHashMap<>();
    private volatile double noise;

    private SimulatedCluster(List<Node> nodes, long seed) {
        this.nodes = List.copyOf(nodes);
        this.seed = seed;
    }

    /** A cluster with no noise and no fault. */
    public static SimulatedCluster of(List<Node> nodes, long seed) {
        return new SimulatedCluster(nodes, seed);
    }

    /** Adds Gaussian noise to each run of a group; 0.03 is a standard deviation of 3%. */
    public SimulatedCluster noise(double deviation) {
        checkArgument(deviation >= 0, "the deviation cannot be negative");
        noise = deviation;
        return this;
    }

    /** Slows every group of the node by a share; see also {@link #DEAD}. */
    public SimulatedCluster slow(String node, double slowdown) {
        return intermittent(node, slowdown, 1);
    }

    /** Slows each group of the node with the given probability. */
    public SimulatedCluster intermittent(String node, double slowdown, double probability) {
        checkArgument(nodes.stream().anyMatch(known -> known.name().equals(node)), "unknown node '%s'", node);
        return fault(group -> group.contains(node), slowdown, probability);
    }

    /** Slows every group that has members both in and outside the rack. */
    public SimulatedCluster slowUplink(String rack, double slowdown) {
        Set<String> inside = nodes.stream()
                .filter(node -> node.rack().equals(Optional.of(rack)))
                .map(Node::name)
                .collect(toSet());
        checkArgument(!inside.isEmpty(), "unknown rack '%s'", rack);
        return fault(group -> !inside.containsAll(group) && !Collections.disjoint(inside, group), slowdown, 1);
    }

    /** Slows, with the given probability, the groups that meet a condition: a certain pair, or any above some size. */
    public SimulatedCluster fault(Predicate<List<String>> strikes, double slowdown, double probability) {
        checkArgument(slowdown >= 0 && slowdown <= DEAD, "the slowdown is a share from 0 to 1, not %s", slowdown);
        checkArgument(probability >= 0 && probability <= 1, "the probability is from 0 to 1, not %s", probability);
        faults.add(new Slowdown(strikes, slowdown, probability));
        return this;
    }

    /** Runs one group, and gives its figure unless it failed. */
    public OptionalDouble measure(List<String> group) {
        int repeat = runs.merge(List.copyOf(group), 1, Integer::sum);
        SplittableRandom random = new SplittableRandom(Hashing.murmur3_128()
                .newHasher()
                .putLong(seed)
                .putInt(repeat)
                .putUnencodedChars(String.join(",", group))
                .hash()
                .asLong());
        double slowdown = 0;
        for (Slowdown fault : faults) {
            if (fault.strikes().test(group) && random.nextDouble() < fault.probability()) {
                slowdown = Math.max(slowdown, fault.share());
            }
        }
        return slowdown >= DEAD
                ? OptionalDouble.empty()
                : OptionalDouble.of(SPEED * (1 - slowdown) * (1 + noise * random.nextGaussian()));
    }

    /** Has the engine run a job of one minute on it, in virtual time. */
    public RunResult run(Locate locate, Threshold... thresholds) {
        Suite suite = Suite.of(
                "simulation",
                List.of(JobSpec.builder("simulation", new CommandJobFactory(), CONFIG)
                        .locate(locate)
                        .addThresholds(thresholds)
                        .build()));
        return FakeOrchestrator.of(nodes)
                .reply(command -> true, this::reply)
                .runner()
                .run(suite);
    }

    private FakeReply reply(FakeCommand command) {
        OptionalDouble figure = measure(
                Splitter.on(',').splitToList(requireNonNull(command.env().get("CVS_NODES"))));
        FakeReply minute = FakeReply.ok().pause(Duration.ofMinutes(1));
        return figure.isPresent() ? minute.print(METRIC + " " + figure.getAsDouble() + "\n") : minute.exit(1);
    }
}
