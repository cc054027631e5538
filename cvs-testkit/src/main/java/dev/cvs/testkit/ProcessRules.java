package dev.cvs.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.log.LogLine;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

/** The part of {@link OrchestratorContract} about detached processes. */
abstract class ProcessRules extends CommandRules {
    @Test
    void aDetachedProcessDeliversEachByteOnceAndThenItsExitCode() {
        inJob(job -> {
            Command command = command(
                    job,
                    "printf 'one\\ntw'; sleep 0.5; printf 'o\\nthree' >&2; exit 5",
                    FakeReply.printing("one\ntw")
                            .pause(Duration.ofMillis(500))
                            .printError("o\nthree")
                            .exit(5));
            ProcessGroup group = job.start(ProcessGroup.MAIN, command);

            assertThat(followToEnd(job, group)).hasSameSizeAs(job.nodes()).allSatisfy(status -> {
                assertThat(status.exitCode()).hasValue(5);
                assertThat(status.output()).asString(UTF_8).isEqualTo("one\ntwo\nthree");
                String log = status.node() + ".log";
                assertThat(status.lines())
                        .containsExactly(
                                new LogLine(log, 1, "one"), new LogLine(log, 2, "two"), new LogLine(log, 3, "three"));
            });
            group.stop();
            assertThat(group.poll())
                    .allMatch(status ->
                            status.output().length == 0 && status.exitCode().equals(OptionalInt.of(5)));
        });
    }

    @Test
    void reopeningItsOutputLosesNothing() {
        deliversAll("echo one; echo two >/dev/stderr; echo three >/dev/stdout", "one\ntwo\nthree\n");
    }

    @Test
    void outputThatIsStillOnItsWayWhenTheScriptEndsIsDelivered() {
        deliversAll("exec > >(sleep 1.5; cat); echo late", "late\n");
    }

    @Test
    void whatHoldsTheOutputOfAScriptThatHasEndedIsEnded() {
        inJob(job -> {
            String seconds = uniqueSeconds();

            List<ProcessStatus> ends =
                    followToEnd(job, job.start("short", command(job, "sleep " + seconds + " &", FakeReply.ok())));

            assertThat(ends).allMatch(status -> status.exitCode().equals(OptionalInt.of(0)));
            assertThat(sleepers(job, seconds)).isZero();
        });
    }

    @Test
    void aSilenceIsOnRecordThoughNobodyWasListening() {
        inJob(job -> {
            Duration notable = Duration.ofMillis(300);
            Command command = command(
                    job,
                    "echo a; sleep 3; echo b",
                    FakeReply.printing("a\n").pause(Duration.ofSeconds(3)).print("b\n"));

            ProcessGroup group = job.start(
                    "quiet",
                    Command.builder().from(command).notableSilence(notable).build());

            assertThat(followToEnd(job, group))
                    .allSatisfy(status -> assertThat(status.silences())
                            .anyMatch(silence -> silence.to().isPresent()));
        });
    }

    @Test
    void startingANameAgainAttaches() {
        inJob(job -> {
            followToEnd(job, job.start("once", command(job, "echo first", FakeReply.printing("first\n"))));

            List<ProcessStatus> again =
                    followToEnd(job, job.start("once", command(job, "echo second", FakeReply.printing("second\n"))));

            assertThat(again)
                    .extracting(status -> new String(status.output(), UTF_8))
                    .containsOnly("first\n");
        });
    }

    @Test
    void stopEndsDescendantsThatLeftTheGroupAndNoOtherProcess() {
        inJob(job -> {
            String doomed = uniqueSeconds();
            String spared = uniqueSeconds();
            ProcessGroup group = startSleeping(job, "doomed", doomed);
            startSleeping(job, "spared", spared);

            group.stop();

            assertThat(followToEnd(job, group)).extracting(ProcessStatus::state).containsOnly(State.STOPPED);
            assertThat(sleepers(job, doomed)).isZero();
            assertThat(sleepers(job, spared)).isPositive();
        });
    }

    @Test
    void aDetachedProcessEndsByItselfAtItsTimeout() {
        inJob(job -> {
            String seconds = uniqueSeconds();
            Command command =
                    command(job, sleepingTree(seconds), FakeReply.ok().hang()).withTimeout(Duration.ofSeconds(2));

            assertThat(followToEnd(job, job.start("late", command)))
                    .extracting(ProcessStatus::state)
                    .containsOnly(State.TIMED_OUT);
            assertThat(sleepers(job, seconds)).isZero();
        });
    }

    @Test
    void cleanUpEndsThisJobAndNoOther() {
        try (Orchestrator cluster = open()) {
            String id = newId();
            String ours = uniqueSeconds();
            String theirs = uniqueSeconds();
            Orchestrator job = cluster.forJob(id, Map.of());
            startSleeping(job, "ours", ours);
            startSleeping(cluster.forJob(id + "2", Map.of()), "theirs", theirs);

            assertThat(job.cleanUp()).isNotEmpty().allMatch(ExecResult::succeeded);

            assertThat(sleepers(cluster, ours)).isZero();
            assertThat(sleepers(cluster, theirs)).isPositive();
        }
    }

    private void deliversAll(String script, String output) {
        inJob(job -> assertThat(followToEnd(job, job.start("whole", command(job, script, FakeReply.printing(output)))))
                .allMatch(status -> status.exitCode().equals(OptionalInt.of(0)))
                .extracting(status -> new String(status.output(), UTF_8))
                .containsOnly(output));
    }

    private ProcessGroup startSleeping(Orchestrator job, String name, String seconds) {
        ProcessGroup group = job.start(
                name, command(job, sleepingTree(seconds), FakeReply.ok().hang()));
        pollUntil(job, () -> sleepers(job, seconds) >= job.nodes().size());
        return group;
    }
}
