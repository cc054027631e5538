package dev.cvs.internal.engine;

import dev.cvs.cluster.Container;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.cluster.CheckedOrchestrator;
import dev.cvs.internal.cluster.OrchestratorDecorator;
import dev.cvs.internal.container.ContainerOrchestrator;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Where a run's jobs run, on the bare hosts or in containers, and the removal of what they left there. */
final class JobEnvironments implements AutoCloseable {

    private final CheckedOrchestrator cluster;
    private final Suite suite;
    private final StateFolder state;

    /** For each container block, the first job that has it. */
    private final Map<Container, Integer> firstJobs = new HashMap<>();

    /** The containers that this run must remove, by place. Jobs with the same container block share a place. */
    private final Map<String, Orchestrator> owned = new LinkedHashMap<>();

    /** The containers of an earlier runner of this run are taken over, also those that no job needs any more. */
    JobEnvironments(Orchestrator cluster, Suite suite, StateFolder state) {
        this.cluster = CheckedOrchestrator.over(cluster);
        this.suite = suite;
        this.state = state;
        for (int index = 0; index < suite.jobs().size(); index++) {
            JobSpec job = suite.jobs().get(index);
            if (job.container().isPresent()) {
                firstJobs.putIfAbsent(job.container().get(), index);
            }
            String place = nameOf(job);
            String token = state.state().containers().get(place);
            if (token != null && !owned.containsKey(place) && open(job) instanceof ContainerOrchestrator containers) {
                owned.put(place, containers.takingOver(token));
            }
        }
    }

    /** All nodes, as the job sees them. */
    Orchestrator of(JobSpec job) {
        String name = nameOf(job);
        Orchestrator place = Optional.ofNullable(owned.get(name)).orElseGet(() -> open(job));
        if (job.container().isPresent()) {
            owned.put(name, place);
        }
        if (place instanceof ContainerOrchestrator containers
                && !state.state().containers().containsKey(name)) {
            state.save(state.state().withContainers(name, containers.token()));
        }
        return CheckedOrchestrator.over(place);
    }

    /** Ends and removes what these instances have on their nodes, and returns the failures. */
    List<ExecResult> sweep(List<RunState.Open> instances) {
        List<Callable<List<ExecResult>>> sweeps = new ArrayList<>();
        for (RunState.Open instance : instances) {
            Orchestrator nodes = of(suite.jobs().get(instance.job())).on(instance.nodes());
            sweeps.add(() -> {
                List<ExecResult> failures = OrchestratorDecorator.sweep(nodes.forJob(instance.id(), Map.of())).stream()
                        .filter(result -> !result.succeeded())
                        .toList();
                if (failures.isEmpty()) {
                    state.cleanedUp(instance.id());
                }
                return failures;
            });
        }
        return ParallelTasks.run(sweeps, finished -> {}).stream()
                .flatMap(List::stream)
                .toList();
    }

    /** Removes the containers, and returns the failures. */
    List<ExecResult> removeContainers() {
        return owned.values().stream()
                .flatMap(place -> place instanceof ContainerOrchestrator containers
                        ? containers.removeContainers().stream()
                        : Stream.empty())
                .toList();
    }

    @Override
    public void close() {
        // A mock that makes no containers stands for them itself.
        owned.values().stream()
                .filter(place -> !place.equals(cluster.delegate()))
                .forEach(Orchestrator::close);
    }

    private Orchestrator open(JobSpec job) {
        return job.container()
                .map(cluster::inContainer)
                .orElseGet(() -> job.onHost() ? cluster.host() : cluster)
                .delegate();
    }

    private String nameOf(JobSpec job) {
        return job.container().map(block -> "job " + firstJobs.get(block)).orElse(job.onHost() ? "hosts" : "cluster");
    }
}
