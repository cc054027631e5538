package dev.cvs.ops;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.HealthJobFactory;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.slurm.NodeChange;
import dev.cvs.slurm.Slurm;
import dev.cvs.slurm.SlurmException;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Says of each node whether it is fit for a job, as {@code cvs vet} does, and takes the faulty ones out of service. It is
 * immutable, and each {@code with} method returns a changed copy.
 */
public final class Vetting {
    /** These judge their speeds themselves, by the vendor's targets or by twins. */
    private static final ImmutableSet<String> SELF_JUDGING = ImmutableSet.of("health", "dcgm", "rvs");

    /** Not the name of anybody's file, since a pass returns the nodes that a suite of the same name has drained. */
    private static final String USUAL = "usual-checks";

    private final Orchestrator nodes;
    private final Suite suite;
    private final OptionalInt required;
    private final UnaryOperator<SuiteRunner> runners;

    private Vetting(Orchestrator nodes, Suite suite, OptionalInt required, UnaryOperator<SuiteRunner> runners) {
        this.nodes = nodes;
        this.suite = suite;
        this.required = required;
        this.runners = runners;
    }

    /** Runs the usual health checks, and requires that every node passes them. */
    public static Vetting on(Orchestrator nodes) {
        JobSpec checks = JobSpec.builder(
                        "health", new HealthJobFactory(), HealthConfig.builder().build())
                .build();
        return new Vetting(nodes, Suite.of(USUAL, List.of(checks)), OptionalInt.empty(), runner -> runner);
    }

    /** Runs this suite in place of the usual checks. A job that measures a speed and holds it to nothing is an {@code ERROR}. */
    public Vetting withSuite(Suite suite) {
        return new Vetting(
                nodes,
                Suite.of(suite.name(), Lists.transform(suite.jobs(), Vetting::demandingALimit))
                        .withStopAtFirstFault(suite.stopAtFirstFault()),
                required,
                runners);
    }

    private static JobSpec demandingALimit(JobSpec job) {
        List<String> speeds = job.metrics().stream()
                .filter(Vetting::isSpeed)
                .map(Metric::name)
                .toList();
        boolean judged = speeds.isEmpty()
                || SELF_JUDGING.contains(job.type())
                || job.locate().isPresent()
                || job.thresholds().stream().anyMatch(gate -> gate.bounded() && speeds.contains(gate.metric()));
        return judged
                ? job
                : job.toBuilder()
                        .addUnchecked("nothing judges its speed; give the job locate, or a threshold such as one on "
                                + speeds.get(0))
                        .build();
    }

    private static boolean isSpeed(Metric metric) {
        return !metric.incidental()
                && (metric.better() == Metric.Better.HIGHER
                        || (metric.better() == Metric.Better.LOWER
                                && metric.unit().matches("[mµun]?s")));
    }

    /**
     * Passes if at least so many nodes are vetted.
     *
     * @throws ConfigException if the number could never, or would always, be reached
     */
    public Vetting withRequired(int count) {
        int all = nodes.nodes().size();
        if (count < 1 || count > all) {
            throw new ConfigException(
                    "the nodes to require must be between 1 and the number of nodes, which is " + all);
        }
        return new Vetting(nodes, suite, OptionalInt.of(count), runners);
    }

    /** Sets up the runner, for instance with a run folder or a listener. */
    public Vetting withRunner(UnaryOperator<SuiteRunner> setUp) {
        return new Vetting(nodes, suite, required, setUp);
    }

    /** Runs the suite; see {@link SuiteRunner#run}. It changes nothing in Slurm. */
    public Result run() {
        RunResult run = runners.apply(SuiteRunner.on(nodes)).run(suite);
        return new Result(run, required.orElse(run.nodes().size()));
    }

    /** Drains by the {@linkplain DrainPolicy#usual usual policy}. */
    public List<NodeChange> drain(Result result) {
        return drain(result, DrainPolicy.usual());
    }

    /**
     * Drains the nodes that failed, with the runner's {@code scontrol} or else with that of a node which answered. After an
     * interrupted run it drains none.
     *
     * @throws SlurmException if Slurm refuses
     */
    public List<NodeChange> drain(Result result, DrainPolicy policy) {
        return result.run().complete() && policy.concerns(result.run())
                ? withSlurm(result, slurm -> policy.drain(slurm, result.run()))
                : List.of();
    }

    /**
     * Returns to service the vetted nodes that we have drained, if they have now passed the checks that they had failed.
     *
     * @return a change for each vetted node that was out of service
     * @throws SlurmException if Slurm refuses
     */
    public List<NodeChange> undrain(Result result, DrainPolicy policy) {
        return result.vetted().isEmpty() ? List.of() : withSlurm(result, slurm -> policy.undrain(slurm, result.run()));
    }

    private List<NodeChange> withSlurm(Result result, Function<Slurm, List<NodeChange>> work) {
        boolean slurmIsHere = Splitter.on(':')
                .omitEmptyStrings()
                .splitToStream(Strings.nullToEmpty(System.getenv("PATH")))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "scontrol")));
        List<String> answering = ImmutableList.copyOf(
                Iterables.concat(result.vetted(), result.run().failedNodes()));
        try (Orchestrator login = slurmIsHere || answering.isEmpty()
                ? Orchestrator.open(Cluster.local())
                : nodes.host().on(answering)) {
            return work.apply(Slurm.on(login));
        }
    }

    /**
     * What a vetting found.
     *
     * @param run the suite's result, with the findings and their evidence
     * @param required how many nodes had to be vetted
     */
    public record Result(RunResult run, int required) {
        /** The nodes that passed. */
        public List<String> vetted() {
            return run.nodesThatAre(Verdict.PASS);
        }

        /** All the others, whether they failed or could not be checked. */
        public List<String> cordoned() {
            return List.copyOf(Maps.filterValues(run.nodes(), verdict -> verdict != Verdict.PASS)
                    .keySet());
        }

        /** {@code PASS} if enough nodes are vetted; otherwise {@code FAIL} if the run failed, and {@code ERROR} if it could not tell. */
        public Verdict verdict() {
            if (vetted().size() >= required) {
                return Verdict.PASS;
            }
            return run.verdict() == Verdict.FAIL ? Verdict.FAIL : Verdict.ERROR;
        }

        /**
         * The nodes to drain, each with its first fault and the checks that it failed as the reason. A node that could not be
         * checked is not among them, and a run that was interrupted has none.
         */
        public Map<String, String> faults() {
            return run.complete()
                    ? ImmutableMap.copyOf(DrainReason.of(run, Set.of(Verdict.FAIL), Map.of(), Optional.empty()))
                    : Map.of();
        }
    }
}
