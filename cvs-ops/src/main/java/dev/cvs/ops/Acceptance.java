package dev.cvs.ops;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.ImmutableMap;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.internal.shared.NodeSurvey;
import dev.cvs.jobs.internal.HardwareCatalogue;
import dev.cvs.result.Finding;
import dev.cvs.result.Inventory;
import dev.cvs.result.RunResult;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Finds out what a cluster is made of, derives a suite and its limits from that, and runs it, as {@code cvs accept} does. It is
 * immutable, and each {@code with} method returns a changed copy.
 */
public final class Acceptance {
    /** How far an acceptance goes. */
    public enum Level {
        /** About a minute: health, and one measurement of each GPU and of the links. */
        QUICK,
        /** About an hour: also burn-in, each rail, a search for slow nodes, and training. */
        STANDARD,
        /** Overnight: the same, for longer. */
        FULL
    }

    private final Orchestrator nodes;
    private final Level level;
    private final HardwareCatalogue catalogue;
    private final HealthConfig access;
    private final UnaryOperator<SuiteRunner> runners;

    private Acceptance(
            Orchestrator nodes,
            Level level,
            HardwareCatalogue catalogue,
            HealthConfig access,
            UnaryOperator<SuiteRunner> runners) {
        this.nodes = nodes;
        this.level = level;
        this.catalogue = catalogue;
        this.access = access;
        this.runners = runners;
    }

    /** Accepts these nodes at the standard level. */
    public static Acceptance on(Orchestrator nodes) {
        return new Acceptance(
                nodes,
                Level.STANDARD,
                HardwareCatalogue.bundled(),
                HealthConfig.builder().build(),
                runner -> runner);
    }

    /** Goes this far. */
    public Acceptance withLevel(Level level) {
        return new Acceptance(nodes, level, catalogue, access, runners);
    }

    /**
     * Takes the entries of this file before those of the catalogue.
     *
     * @throws ConfigException with every problem of the file
     */
    public Acceptance withHardware(Path file) {
        return new Acceptance(nodes, level, catalogue.overriddenBy(file), access, runners);
    }

    /** Names the interpreter on the nodes that has PyTorch, if that is not python3. */
    public Acceptance withPython(String python) {
        return new Acceptance(
                nodes,
                level,
                catalogue,
                HealthConfig.builder().from(access).python(python).build(),
                runners);
    }

    /** Lets the health checks try {@code sudo -n} for what needs root, such as the kernel log. */
    public Acceptance withSudo(boolean sudo) {
        return new Acceptance(
                nodes,
                level,
                catalogue,
                HealthConfig.builder().from(access).sudo(sudo).build(),
                runners);
    }

    /** Sets up the runner, for instance with a run folder or a listener. */
    public Acceptance withRunner(UnaryOperator<SuiteRunner> setUp) {
        return new Acceptance(nodes, level, catalogue, access, setUp);
    }

    /** Asks every node what it has, in one round trip. */
    public Survey inventory() {
        NodeSurvey survey = NodeSurvey.of(nodes, access);
        return new Survey(survey.inventory(), survey.trouble());
    }

    /** Takes the inventory, and derives the suite from it. It puts no load on the nodes. */
    public Plan plan() {
        List<NodeGroup> groups =
                NodeGroup.sort(Node.names(nodes.nodes()), inventory().nodes(), catalogue);
        SuiteDraft draft = new SuiteDraft(level, groups.size() > 1);
        groups.forEach(group ->
                new GroupPlanner(group, draft, level, access, nodes.nodes().size() > 1).plan());
        return new Plan(draft.toYaml(), draft.steps());
    }

    /** Runs a plan; see {@link SuiteRunner#run}. The result has the plan's {@link Plan#facts}. */
    public RunResult run(Plan plan) {
        return runners.apply(SuiteRunner.on(nodes).withFacts(plan.facts())).run(plan.suite());
    }

    /**
     * What a cluster is made of.
     *
     * @param nodes the inventory of each node that answered, in the cluster's order
     * @param trouble why a node, or a part of one, could not be read
     */
    public record Survey(Map<String, Inventory> nodes, List<Finding> trouble) {
        /** Copies both. */
        public Survey {
            nodes = ImmutableMap.copyOf(nodes);
            trouble = List.copyOf(trouble);
        }
    }

    /**
     * What an acceptance will do.
     *
     * @param yaml the suite as a file, with comments that say how each limit came about
     * @param steps one for each of its jobs
     */
    public record Plan(String yaml, List<Step> steps) {
        /** Copies the list. */
        public Plan {
            steps = List.copyOf(steps);
        }

        /** The suite. */
        public Suite suite() {
            return Suite.parse(yaml);
        }

        /** What each job tests and how its limits came about, for {@link SuiteRunner#withFacts}. */
        public Map<String, String> facts() {
            return steps.stream()
                    .collect(toImmutableMap(step -> "job " + step.job(), step -> String.join(" ", step.explanation())));
        }

        /** Roughly how long it takes on healthy nodes. */
        public Duration estimate() {
            return steps.stream().map(Step::estimate).reduce(Duration.ZERO, Duration::plus);
        }
    }

    /**
     * One job of a plan.
     *
     * @param job its name in the suite
     * @param testable false if the level calls for a test that these nodes cannot run; the job is then an {@code ERROR}
     * @param explanation sentences: what it tests and how its limits came about, or else what is lacking
     * @param estimate roughly how long it takes
     */
    public record Step(String job, boolean testable, List<String> explanation, Duration estimate) {
        /** Copies the list. */
        public Step {
            explanation = List.copyOf(explanation);
        }
    }
}
