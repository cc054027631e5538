package dev.cvs.ops;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.HealthJobFactory;
import dev.cvs.result.Finding;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Says of each node whether it is fit for a job, as {@code cvs vet} does, and takes the faulty ones out of service. It is
 * immutable, and each {@code with} method returns a changed copy.
 */
public final class Vetting {
    private static final int MAX_REASON_LENGTH = 200;

    private final Orchestrator nodes;
    private final Suite suite;
    private final int required;
    private final UnaryOperator<SuiteRunner> runners;

    private Vetting(Orchestrator nodes, Suite suite, int required, UnaryOperator<SuiteRunner> runners) {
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
        return new Vetting(
                nodes, Suite.of("vet", List.of(checks)), nodes.nodes().size(), runner -> runner);
    }

    /** Runs this suite in place of the usual checks. */
    public Vetting withSuite(Suite suite) {
        return new Vetting(nodes, suite, required, runners);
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
        return new Vetting(nodes, suite, count, runners);
    }

    /** Sets up the runner, for instance with a run folder or a listener. */
    public Vetting withRunner(UnaryOperator<SuiteRunner> setUp) {
        return new Vetting(nodes, suite, required, setUp);
    }

    /** Runs the suite; see {@link SuiteRunner#run}. It changes nothing in Slurm. */
    public Result run() {
        return new Result(runners.apply(SuiteRunner.on(nodes)).run(suite), required);
    }

    /**
     * Drains the result's {@link Result#faults}, with the runner's {@code scontrol} or else with that of a node which answered.
     *
     * @throws SlurmException if Slurm refuses
     */
    public List<NodeChange> drain(Result result) {
        if (result.faults().isEmpty()) {
            return List.of();
        }
        boolean slurmIsHere = Splitter.on(':')
                .omitEmptyStrings()
                .splitToStream(Strings.nullToEmpty(System.getenv("PATH")))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "scontrol")));
        List<String> answering = ImmutableList.copyOf(
                Iterables.concat(result.vetted(), result.run().failedNodes()));
        try (Orchestrator login =
                slurmIsHere ? Orchestrator.open(Cluster.local()) : nodes.host().on(answering)) {
            return Slurm.on(login).drain(result.faults());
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
         * The nodes to drain, each with its first fault as the reason. A node that could not be checked is not among them,
         * and a run that was interrupted has none.
         */
        public Map<String, String> faults() {
            Map<String, String> faults = new LinkedHashMap<>();
            run.jobs().stream()
                    .flatMap(job -> job.findings().stream())
                    .filter(finding -> run.complete() && finding.verdict() == Verdict.FAIL)
                    .forEach(finding -> finding.node().ifPresent(node -> faults.putIfAbsent(node, reason(finding))));
            return ImmutableMap.copyOf(faults);
        }

        private static String reason(Finding fault) {
            return Ascii.truncate(
                    CharMatcher.javaIsoControl().replaceFrom(fault.message(), ' '), MAX_REASON_LENGTH, "...");
        }
    }
}
