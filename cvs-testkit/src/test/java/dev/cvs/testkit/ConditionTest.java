package dev.cvs.testkit;

import static dev.cvs.testkit.Jobs.running;
import static dev.cvs.testkit.Jobs.suite;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Suites that decide from their results whether and where a job runs. */
class ConditionTest {
    private final FakeOrchestrator cluster = FakeOrchestrator.of("n[1-3]").reply("", FakeReply.ok());

    @TempDir
    Path folder;

    @Test
    void aDiagnosisRunsOnTheFailedNodesAndOnNoneIfNoneFailed() {
        Suite suite =
                suite(running("check", "check"), running("diagnose", "diagnose").onNodes(RunResult::failedNodes));

        RunResult healthy = cluster.runner().run(suite);
        assertThat(healthy.verdict()).isEqualTo(Verdict.PASS);
        assertThat(ran("diagnose")).isEmpty();

        cluster.replyOn("n2", "check", FakeReply.ok().exit(1));
        assertThat(cluster.runner().run(suite).nodes().values())
                .containsExactly(Verdict.PASS, Verdict.FAIL, Verdict.PASS);
        assertThat(ran("diagnose")).containsExactly("n2");
    }

    @Test
    void aConditionSeesVerdictsAsTheyWouldBeIfTheRunEnded() {
        cluster.runner()
                .run(suite(
                        running("check", "check"),
                        running("yes", "yes")
                                .addNodes("n[2-3]")
                                .when(soFar -> soFar.nodesThatAre(Verdict.PASS).size() == 3),
                        running("no", "no").when(soFar -> soFar.verdict() != Verdict.PASS)));

        assertThat(ran("yes")).containsExactly("n2", "n3");
        assertThat(ran("no")).isEmpty();
    }

    @Test
    void aConditionThatThrowsOrNamesAStrangerIsAnErrorAndNotASkip() {
        RunResult result = cluster.runner()
                .run(suite(
                        running("throws", "a").when(soFar -> soFar.jobs().get(7).gated()),
                        running("stranger", "b").onNodes(soFar -> List.of("n9"))));

        assertThat(result.jobs()).extracting(JobResult::verdict).containsOnly(Verdict.ERROR);
        assertThat(result.jobs().get(1).findings().get(0).message()).contains("n9");
        assertThat(cluster.commands()).isEmpty();
    }

    @Test
    void anEmptySelectionNeverMeansAll() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> running("a", "a").nodes(List.of()).build());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> running("a", "a").addAllNodes(List.of()).build());
        assertThat(running("a", "a").addNodes("n1").build().toBuilder()
                        .addNodes("n[2-3]")
                        .build()
                        .nodes())
                .containsExactly("n1", "n2", "n3");
    }

    @Test
    void afterAStopAtTheFirstFaultTheOtherNodesAreNeitherBlamedNorPassed() {
        cluster.replyOn("n2", "check", FakeReply.ok().exit(1));
        Suite suite = suite(running("check", "check"), running("load", "load")).withStopAtFirstFault(true);

        RunResult result = cluster.runner().run(Suite.parse(suite.toYaml()));

        assertThat(result.complete()).isTrue();
        assertThat(result.nodes().values()).containsExactly(Verdict.SKIPPED, Verdict.FAIL, Verdict.SKIPPED);
        assertThat(ran("load")).isEmpty();
    }

    @Test
    void aResumedJobKeepsTheNodesThatWereChosenForIt() {
        cluster.reply("long", FakeReply.ok().pause(Duration.ofMinutes(10)));
        Iterator<String> answers = List.of("n2", "n3").iterator();
        Suite suite = suite(running("long", "long").onNodes(soFar -> List.of(answers.next())));
        SuiteRunner runner = cluster.runner().withRunFolder(folder);
        dieAtFirstPoll();
        assertThatThrownBy(() -> runner.run(suite)).isInstanceOf(AssertionError.class);

        assertThatThrownBy(() -> runner.resume(Suite.read(folder.resolve(Suite.FILE_NAME))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("has a condition");
        RunResult result = runner.resume(suite);

        assertThat(result.nodes().values()).containsExactly(Verdict.SKIPPED, Verdict.PASS, Verdict.SKIPPED);
        assertThat(ran("long")).containsOnly("n2");
    }

    private void dieAtFirstPoll() {
        cluster.cluster.beforeStep = step -> {
            if (step.kind() == FakeStep.Kind.POLL) {
                cluster.cluster.beforeStep = next -> {};
                throw new AssertionError("the runner dies");
            }
        };
    }

    private List<String> ran(String script) {
        return cluster.commands().stream()
                .filter(command -> command.script().equals(script))
                .map(FakeCommand::node)
                .toList();
    }
}
