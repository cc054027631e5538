package dev.cvs.testkit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.cvs.ByteSize;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.State;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

/** The part of {@link OrchestratorContract} about commands that are waited for. */
abstract class CommandRules extends OrchestratorRig {
    @Test
    void execKeepsTheExitCodeAndBothStreamsApartInNodeOrder() {
        inJob(job -> {
            List<ExecResult> results = job.exec(command(
                    job,
                    "printf 'a\\tü\\n'; echo oops >&2; exit 7",
                    FakeReply.printing("a\tü\n").printError("oops\n").exit(7)));

            assertThat(results).extracting(ExecResult::node).isEqualTo(Node.names(job.nodes()));
            assertThat(results).allSatisfy(result -> {
                assertThat(result.state()).isEqualTo(State.EXITED);
                assertThat(result.exitCode()).hasValue(7);
                assertThat(result.stdout()).isEqualTo("a\tü\n");
                assertThat(result.stderr()).isEqualTo("oops\n");
            });
        });
    }

    @Test
    void probesAnswerLikeCommandsAndDoNotAffectEachOther() {
        inJob(job -> {
            String first = script(
                    job,
                    "export LEAK=1; cd /; printf 'x\\0y'; echo e >&2; exit 3",
                    asked -> FakeReply.printing("x\0y").printError("e\n").exit(3));
            String second = script(job, "echo \"${LEAK:-clean}\"", asked -> FakeReply.printing("clean\n"));

            assertThat(job.exec(Command.probe(first)))
                    .extracting(ExecResult::stdout, ExecResult::stderr, ExecResult::exitCode)
                    .containsOnly(tuple("x\0y", "e\n", OptionalInt.of(3)));
            assertThat(job.exec(Command.probe(second)))
                    .extracting(ExecResult::stdout, ExecResult::stderr)
                    .containsOnly(tuple("clean\n", ""));
        });
    }

    @Test
    void execEachRunsOnlyOnTheNamedNodes() {
        inJob(job -> {
            Command command = command(job, "echo two", FakeReply.printing("two\n"));

            assertThat(job.execEach(Map.of(name(job, 1), command)))
                    .extracting(ExecResult::node, ExecResult::stdout)
                    .containsExactly(tuple(name(job, 1), "two\n"));
            assertThatThrownBy(() -> job.execEach(Map.of("stranger", command)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("stranger");
        });
    }

    @Test
    void inputAndVariablesArriveUnchanged() {
        inJob(job -> {
            String awkward = "it's \"$HOME\" `id` \\ \n; * ü";
            String input = awkward.repeat(30_000);
            String script = script(
                    job,
                    "printf %s \"$VALUE\"; cat",
                    asked -> FakeReply.printing(asked.env().get("VALUE") + asked.stdin()));

            assertThat(job.exec(Command.builder()
                            .script(script)
                            .putEnv("VALUE", awkward)
                            .stdin(input)
                            .build()))
                    .allMatch(result -> result.stdout().equals(awkward + input));
        });
    }

    @Test
    void aScriptMayBeLongerThanAnyCommandLine() {
        inJob(job -> {
            Command command = command(
                    job, ("# " + "x".repeat(98) + "\n").repeat(11_000) + "echo end", FakeReply.printing("end\n"));

            assertThat(job.exec(command)).extracting(ExecResult::stdout).containsOnly("end\n");
        });
    }

    @Test
    void outputPastTheLimitIsReportedAndIsNoSuccess() {
        inJob(job -> {
            Command command = command(job, "printf %5000s ''", FakeReply.printing(" ".repeat(5000)));

            assertThat(job.exec(Command.builder()
                            .from(command)
                            .outputLimit(new ByteSize(100))
                            .build()))
                    .allSatisfy(result -> {
                        assertThat(result.stdout()).hasSize(100);
                        assertThat(result.problem().orElse("")).contains("cut");
                        assertThat(result.succeeded()).isFalse();
                    });
        });
    }

    @Test
    void aJobKnowsItsNodesInTheOrderOfItsView() {
        try (Orchestrator cluster = open()) {
            String head = name(cluster, 1);
            String other = name(cluster, 0);
            String id = newId();
            List<String> variables =
                    List.of("CVS_JOB_ID", "CVS_NODE", "CVS_NODE_RANK", "CVS_NODES", "CVS_HEAD", "MINE");
            String script = script(
                    cluster,
                    "echo $" + String.join(" $", variables),
                    asked -> FakeReply.printing(
                            variables.stream().map(asked.env()::get).collect(joining(" ", "", "\n"))));

            Orchestrator job = cluster.on(List.of(head, other)).forJob(id, Map.of("MINE", "m"));

            String shared = " " + head + "," + other + " " + head + " m\n";
            assertThat(job.exec(Command.of(script)))
                    .extracting(ExecResult::stdout)
                    .containsExactly(id + " " + head + " 0" + shared, id + " " + other + " 1" + shared);
            assertThat(job.on(List.of(other)).exec(Command.of(script)))
                    .extracting(ExecResult::stdout)
                    .containsExactly(id + " " + other + " 1" + shared);
        }
    }

    @Test
    void aTimeoutEndsTheWholeTreeAndSparesTheOtherNodes() {
        inJob(job -> {
            String seconds = uniqueSeconds();
            Command hanging = command(
                    job,
                    "echo begun; " + sleepingTree(seconds),
                    FakeReply.printing("begun\n").hang());
            Command quick = command(job, "true", FakeReply.ok());
            job.exec(quick);

            List<ExecResult> results =
                    job.execEach(Map.of(name(job, 0), hanging.withTimeout(Duration.ofSeconds(3)), name(job, 1), quick));

            assertThat(results)
                    .extracting(ExecResult::state, ExecResult::stdout)
                    .containsExactly(tuple(State.TIMED_OUT, "begun\n"), tuple(State.EXITED, ""));
            assertThat(sleepers(job, seconds)).isZero();
        });
    }
}
