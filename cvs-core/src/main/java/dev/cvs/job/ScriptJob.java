package dev.cvs.job;

import com.google.common.collect.Iterables;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The job of a {@link ScriptJobFactory}. */
final class ScriptJob<C> implements TrainingJob {
    private static final int MAX_BYTES = 1 << 20;

    private final Orchestrator cluster;
    private final ScriptJobFactory<C> type;
    private final C config;
    private final Map<String, Output> outputs = new HashMap<>();
    private ProcessGroup processes = ProcessGroup.of();
    private List<ProcessStatus> statuses = List.of();

    private static final class Output {
        final List<LogLine> lines = new ArrayList<>();
        long bytes;

        @Nullable
        LogLine last;

        void add(ProcessStatus status) {
            bytes += status.output().length;
            last = Iterables.getLast(status.lines(), last);
            if (bytes <= MAX_BYTES) {
                lines.addAll(status.lines());
            }
        }
    }

    ScriptJob(Orchestrator cluster, ScriptJobFactory<C> type, C config) {
        this.cluster = cluster;
        this.type = type;
        this.config = config;
    }

    @Override
    public List<Finding> prepare() {
        return List.of();
    }

    @Override
    public void launch() {
        processes = cluster.start(ProcessGroup.MAIN, Command.of(type.script(config)));
    }

    @Override
    public Progress poll() {
        statuses = processes.poll();
        statuses.forEach(status -> outputOf(status).add(status));
        return Progress.of(statuses);
    }

    @Override
    public Outcome verify() {
        Outcome.Builder outcome = Outcome.builder();
        for (ProcessStatus status : statuses) {
            Output output = outputOf(status);
            status.finding()
                    .ifPresentOrElse(
                            failure -> outcome.addFindings(failure.shownBy(output.last)),
                            () -> judge(status.node(), output, outcome));
        }
        return outcome.build();
    }

    private void judge(String node, Output output, Outcome.Builder outcome) {
        if (output.bytes > MAX_BYTES) {
            outcome.addFindings(Finding.error("output-cut", "the script printed more than the 1 MiB that is read")
                    .on(node));
            return;
        }
        try {
            type.judge(config, node, List.copyOf(output.lines), outcome);
        } catch (RuntimeException e) {
            outcome.addFindings(Finding.error("exception", "judging failed: " + e)
                    .labelled(Map.of("exception", e.getClass().getName()))
                    .on(node));
        }
    }

    private Output outputOf(ProcessStatus status) {
        return outputs.computeIfAbsent(status.node(), node -> new Output());
    }
}
