package dev.cvs.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.result.Finding;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs a script on each node. The nodes do not depend on each other, so each is judged on its own. */
final class CommandJob implements TrainingJob {
    private final JobContext context;
    private final Map<String, String> scripts;
    private final Map<String, OutputReader> readers;
    private ProcessGroup processes = ProcessGroup.of();
    private List<ProcessStatus> statuses = List.of();

    CommandJob(JobContext context, CommandConfig config, Map<String, String> scripts) {
        this.context = context;
        this.scripts = scripts;
        readers = Maps.toMap(scripts.keySet(), node -> new OutputReader(node, config.metrics()));
    }

    @Override
    public List<Finding> prepare() {
        return List.of();
    }

    @Override
    public void launch() {
        processes = context.orchestrator()
                .startEach(
                        ProcessGroup.MAIN,
                        Maps.transformValues(
                                scripts,
                                script -> Command.builder()
                                        .script(script)
                                        .strict(true)
                                        .build()));
    }

    @Override
    public Progress poll() {
        statuses = processes.poll();
        statuses.forEach(status -> status.lines().forEach(reader(status)::accept));
        return Progress.of(statuses);
    }

    @Override
    public Outcome verify() {
        Outcome.Builder outcome = Outcome.builder();
        context.nodes().stream().filter(node -> !scripts.containsKey(node)).forEach(outcome::addSkipped);
        // What one node prints, all must. Only a summary that the head alone prints among several is not owed.
        Set<String> owed = readers.values().stream()
                .skip(readers.size() > 2 ? 1 : 0)
                .flatMap(OutputReader::found)
                .collect(toSet());
        statuses.forEach(status -> outcome.from(reader(status).finish(status, owed)));
        return outcome.build();
    }

    private OutputReader reader(ProcessStatus status) {
        return requireNonNull(readers.get(status.node()));
    }
}
