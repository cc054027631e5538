package dev.cvs.internal.engine;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Node;
import dev.cvs.internal.config.SuiteFile;
import dev.cvs.internal.shared.HostList;
import dev.cvs.job.Watcher;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Whether a suite fits the cluster and the plug-ins that are to run it. */
public final class SuiteValidator {
    private SuiteValidator() {}

    /** Throws a {@link ConfigException} with every way in which it does not. */
    public static void check(RunSetup setup, Suite suite) {
        Set<String> nodes = new LinkedHashSet<>(Node.names(setup.orchestrator().nodes()));
        Set<String> problems = new LinkedHashSet<>();
        if (nodes.isEmpty()) {
            problems.add("the orchestrator has no nodes; if it is a mock, stub nodes()");
        }
        for (JobSpec job : suite.jobs()) {
            String where = job.origin().map(origin -> origin + ": ").orElse("") + "job '" + job.name() + "'";
            List<String> strangers =
                    job.nodes().stream().filter(node -> !nodes.contains(node)).toList();
            if (!strangers.isEmpty()) {
                problems.add(where + " names " + HostList.fold(strangers) + ", but the cluster has only "
                        + HostList.fold(nodes));
            }
            int count = job.nodes().isEmpty() ? nodes.size() : job.nodes().size();
            job.locate()
                    .filter(locate -> count < locate.groupSize())
                    .ifPresent(locate -> problems.add(where + ": locate needs at least " + locate.groupSize()
                            + " nodes, but the job has " + count));
            if (job.when().equals(Optional.of(SuiteFile.LOST_CONDITION))) {
                problems.add(
                        where + " has a condition, which only Java code can give; run or resume it from that program");
            }
            missingPlugins(job, setup.plugins()).forEach(problem -> problems.add(where + ": " + problem));
        }
        if (!problems.isEmpty()) {
            throw new ConfigException(List.copyOf(problems));
        }
    }

    /** A suite may have been made with other plug-ins than this run has. */
    private static List<String> missingPlugins(JobSpec job, Plugins plugins) {
        List<Supplier<?>> lookUps = new ArrayList<>();
        lookUps.add(job::metrics);
        job.watch().stream()
                .filter(name -> !name.equals(Watcher.NONE))
                .forEach(watcher -> lookUps.add(() -> plugins.watcher(watcher)));
        List<String> problems = new ArrayList<>();
        for (Supplier<?> lookUp : lookUps) {
            try {
                Object unused = lookUp.get();
            } catch (ConfigException | IllegalArgumentException e) {
                problems.add(String.valueOf(e.getMessage()));
            }
        }
        return problems;
    }
}
