package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.primitives.Bytes;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Completion;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Ranks;
import dev.cvs.cluster.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What every {@link Orchestrator} must do. Extend it in a back end's tests and implement {@link #open}.
 *
 * <p>Each test names the bash script that it runs and, for an orchestrator that runs nothing, what that script would do.
 */
public abstract class OrchestratorContract extends FileRules {
    /** For subclasses. */
    protected OrchestratorContract() {}

    /** Opens an orchestrator with at least two nodes. Each test opens its own and closes it. */
    @Override
    protected abstract Orchestrator open();

    /** Opens one whose first node works and whose last is unreachable, unless the back end cannot have such a node. */
    protected abstract Optional<Orchestrator> openWithUnreachableNode();

    /** Tells an orchestrator that runs nothing what the script does. A real one needs no telling. */
    @Override
    protected void teach(Orchestrator orchestrator, String script, Function<FakeCommand, FakeReply> reply) {}

    /** Called between polls, to let time pass. */
    @Override
    protected void betweenPolls(Orchestrator orchestrator) {}

    /** How many processes on the nodes have a command line of exactly {@code sleep SECONDS}. */
    @Override
    protected long sleepers(Orchestrator orchestrator, String seconds) {
        String count =
                "for f in /proc/[0-9]*/cmdline; do { IFS= read -r -d '' a; IFS= read -r -d '' b; } 2>/dev/null <$f"
                        + " && [ \"$a $b\" = 'sleep " + seconds + "' ] && echo; done; true";
        List<ExecResult> results = orchestrator.host().exec(Command.of(count));
        assertThat(results).allMatch(ExecResult::succeeded);
        return results.stream().mapToLong(result -> result.stdout().length()).sum();
    }

    @Test
    void anUnreachableNodeIsAValueAndTheOthersGoOn(@TempDir Path folder) throws IOException {
        Optional<Orchestrator> opened = openWithUnreachableNode();
        // Not an assumption: a skipped test means a missing tier to a strict build.
        if (opened.isEmpty()) {
            return;
        }
        try (Orchestrator cluster = opened.get()) {
            Orchestrator job = cluster.on(List.of(
                            name(cluster, 0), name(cluster, cluster.nodes().size() - 1)))
                    .forJob(newId(), Map.of());
            Command command = command(job, "true", FakeReply.ok());

            for (List<? extends Completion> answers : List.of(
                    job.exec(command),
                    followToEnd(job, job.start("both", command)),
                    job.upload(Files.writeString(folder.resolve("f"), "f"), "f"))) {
                assertThat(answers).extracting(Completion::state).containsExactly(State.EXITED, State.UNREACHABLE);
                assertThat(answers.get(1).problem()).isPresent();
            }
            assertThat(job.startRanks("ranks", Ranks.of(1, command)).poll())
                    .extracting(ProcessStatus::node, ProcessStatus::state)
                    .containsExactly(tuple(name(job, 1), State.UNREACHABLE));
        }
    }

    /** Polls until every process has ended, and returns each one's last status with all its output. */
    @Override
    protected final List<ProcessStatus> followToEnd(Orchestrator orchestrator, ProcessGroup group) {
        Map<String, ProcessStatus> whole = new LinkedHashMap<>();
        pollUntil(orchestrator, () -> {
            for (ProcessStatus status : group.poll()) {
                whole.merge(
                        status.node(),
                        status,
                        (before, now) -> ProcessStatus.builder()
                                .from(now)
                                .output(Bytes.concat(before.output(), now.output()))
                                .lines(before.lines())
                                .addAllLines(now.lines())
                                .build());
            }
            return whole.values().stream().allMatch(ProcessStatus::ended);
        });
        return List.copyOf(whole.values());
    }
}
