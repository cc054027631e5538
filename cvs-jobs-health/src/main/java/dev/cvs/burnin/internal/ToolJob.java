package dev.cvs.burnin.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The lifecycle of all four tools: a survey, and then the recipe's stages on the nodes that passed it. */
public final class ToolJob implements TrainingJob {
    private final JobContext context;
    private final ToolRecipe recipe;
    private final List<Finding> obstacles = new ArrayList<>();
    private Optional<ToolRecipe.Stage> stage = Optional.empty();
    private ProcessGroup servers = ProcessGroup.of();
    private Optional<ProcessGroup> workers = Optional.empty();
    private boolean serversStopped;
    private boolean outOfTime;

    public ToolJob(JobContext context, ToolRecipe recipe) {
        this.context = context;
        this.recipe = recipe;
    }

    @Override
    public List<Finding> prepare() {
        List<ExecResult> fit = new ArrayList<>();
        for (ExecResult survey : context.orchestrator().exec(recipe.survey())) {
            survey.obstacle().ifPresentOrElse(obstacles::add, () -> fit.add(survey));
        }
        List<Finding> fatal = fit.isEmpty() ? List.of() : recipe.begin(context, fit);
        // A node that cannot take part is reported at the end, and does not keep the others from being tested.
        return fit.isEmpty() || !fatal.isEmpty()
                ? Stream.concat(obstacles.stream(), fatal.stream()).toList()
                : List.of();
    }

    @Override
    public void launch() {
        advance();
    }

    @Override
    public Progress poll() {
        if (stage.isEmpty()) {
            return Progress.finished();
        }
        ToolRecipe.Stage current = stage.get();
        boolean serversEnded = follow(servers, current.servers()).over();
        if (workers.isEmpty()) {
            if (outOfTime) {
                return Progress.finished();
            }
            startWorkersIfServed(current);
            return Progress.running(current.name() + ": starting servers");
        }
        Progress progress = follow(workers.get(), current.workers());
        if (progress.over() && serversEnded) {
            advance();
        } else if (progress.over() && !serversStopped) {
            // A server whose client has failed would wait for ever.
            serversStopped = true;
            servers.stop();
        }
        if (stage.isEmpty()) {
            return Progress.finished();
        }
        return Progress.running(current.servers().isEmpty() ? progress.status() : current.name());
    }

    @Override
    public Outcome verify() {
        return Outcome.builder()
                .addAllFindings(obstacles)
                .from(TwinComparison.addTo(recipe.outcome(), context.thresholds()))
                .build();
    }

    private void advance() {
        stage = outOfTime ? Optional.empty() : recipe.next();
        workers = Optional.empty();
        serversStopped = false;
        stage.ifPresent(next -> {
            servers = start(next.name() + "-server", next.servers());
            startWorkersIfServed(next);
        });
    }

    private void startWorkersIfServed(ToolRecipe.Stage current) {
        if (current.servers().values().stream()
                .allMatch(server -> server.transcript().listeningOrEnded())) {
            workers = Optional.of(start(current.name(), current.workers()));
        }
    }

    private ProcessGroup start(String name, Map<String, ToolRecipe.Task> tasks) {
        return tasks.isEmpty()
                ? ProcessGroup.of()
                : context.orchestrator().startEach(name, Maps.transformValues(tasks, ToolRecipe.Task::command));
    }

    private Progress follow(ProcessGroup group, Map<String, ToolRecipe.Task> tasks) {
        List<ProcessStatus> statuses = group.poll();
        for (ProcessStatus status : statuses) {
            requireNonNull(tasks.get(status.node())).transcript().follow(status);
            outOfTime |= status.state() == State.TIMED_OUT;
        }
        return Progress.of(statuses);
    }
}
