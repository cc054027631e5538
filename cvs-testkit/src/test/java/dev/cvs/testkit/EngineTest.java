package dev.cvs.testkit;

import static dev.cvs.result.Verdict.ERROR;
import static dev.cvs.result.Verdict.FAIL;
import static dev.cvs.result.Verdict.PASS;
import static dev.cvs.result.Verdict.SKIPPED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.cvs.ConfigException;
import dev.cvs.cluster.Container;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.command.OutputMetric;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.Suite;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The engine with the {@code command} job type, in virtual time. */
class EngineTest {
    private static final FakeReply GOOD = FakeReply.printing("warming up\ntook 1.5 s\n");

    private final FakeOrchestrator cluster = FakeOrchestrator.of("n[1-3]").reply("", GOOD);

    @TempDir
    Path folder;

    @AfterEach
    void nothingIsLeftRunning() {
        assertThat(cluster.running()).isEmpty();
    }

    @Test
    void aRunFolderHoldsTheResultTheSuiteAndTheLogThatEvidencePointsTo() {
        cluster.replyOn("n2", "", FakeReply.printing("warming up\ntook 3.1 s\n"));

        RunResult result = cluster.runner().withRunFolder(folder).run(suite(job("disk")));

        assertThat(result.failedNodes()).containsExactly("n2");
        assertThat(result.jobs().get(0).findings())
                .containsExactly(Finding.fail("threshold", "seconds is 3.1 s, above the limit of 2 s")
                        .withValue(3.1, 2)
                        .about(result.jobs().get(0).metrics().get(0))
                        .on("n2")
                        .shownBy(new LogLine("disk/n2.log", 2, "took 3.1 s")));
        assertThat(folder.resolve("disk/n2.log")).hasContent("warming up\ntook 3.1 s\n");
        assertThat(RunResult.read(folder).jobs()).isEqualTo(result.jobs());
        assertThat(folder.toFile().list())
                .containsExactlyInAnyOrder(".state", "disk", "result.json", "suite.resolved.yaml");
        assertThatThrownBy(() -> cluster.runner().withRunFolder(folder).run(suite(job("disk"))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("already holds a run");
    }

    static Stream<Arguments> badReplies() {
        return Stream.of(
                Arguments.of(GOOD.exit(7), FAIL, "exit-code"),
                Arguments.of(GOOD.hang(), FAIL, "timeout"),
                Arguments.of(GOOD.print("took nan s\n").print("took 1 s\n"), FAIL, "not-finite"),
                Arguments.of(FakeReply.ok(), ERROR, "missing-metric"),
                Arguments.of(FakeReply.printing("took 1,5 s\n"), ERROR, "unreadable"),
                Arguments.of(FakeReply.ok().exit(127), ERROR, "missing-tool"));
    }

    @ParameterizedTest
    @MethodSource("badReplies")
    void aBadNodeIsNamedAndTheOthersPass(FakeReply reply, Verdict verdict, String code) {
        cluster.replyOn("n2", "", reply);

        RunResult result = run(job("j"));

        assertThat(result.verdict()).isEqualTo(verdict);
        assertThat(result.nodes().values()).containsExactly(PASS, verdict, PASS);
        assertThat(result.jobs().get(0).findings())
                .extracting(Finding::code, Finding::node)
                .containsExactly(tuple(code, Optional.of("n2")));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 30})
    void aNodeThatIsCutOffIsAnErrorNotAFault(int afterSeconds) {
        cluster.reply("", GOOD.pause(Duration.ofMinutes(1))).cutOff("n3", Duration.ofSeconds(afterSeconds));

        RunResult result = run(job("j"));

        assertThat(result.nodes().values()).containsExactly(PASS, PASS, ERROR);
        assertThat(result.jobs().get(0).findings()).extracting(Finding::code).containsExactly("unreachable");
    }

    @Test
    void outputKeepsTheIdleDeadlineAwayButNotTheTotalOne() {
        FakeReply chatty = GOOD;
        for (int minute = 0; minute < 10; minute++) {
            chatty = chatty.pause(Duration.ofMinutes(1)).print(".\n");
        }
        cluster.reply("", chatty).reply("silent", chatty.hang());

        List<JobResult> jobs = run(
                        job("steady").idleTimeout(Duration.ofSeconds(90)),
                        job("silent").idleTimeout(Duration.ofSeconds(90)),
                        job("slow").timeout(Duration.ofMinutes(5)))
                .jobs();

        assertThat(jobs).extracting(JobResult::verdict).containsExactly(PASS, FAIL, FAIL);
        assertThat(jobs.get(0).seconds())
                .as("the end is noticed within a second")
                .isBetween(600.0, 601.0);
        assertThat(jobs.get(1).seconds()).isBetween(690.0, 692.0);
        assertThat(jobs.get(1).findings().get(0).message()).contains("no output or progress for 1m30s");
        assertThat(jobs.get(2).seconds()).isBetween(300.0, 301.0);
        assertThat(jobs.get(2).findings().get(0).message()).contains("not finished after 5m");
    }

    @Test
    void aJobRunsOnTheNodesThatPassedWhatItNeeds() {
        cluster.replyOn("n1", "first", GOOD.exit(1)).reply("doomed", GOOD.exit(1));

        RunResult result = run(
                job("first"),
                job("second").addNeeds("first"),
                job("doomed").addNodes("n3"),
                job("never").addNeeds("doomed"));

        assertThat(result.jobs().get(1).nodes().values()).containsExactly(SKIPPED, PASS, PASS);
        assertThat(cluster.commands())
                .filteredOn(command -> command.script().equals("second"))
                .extracting(
                        FakeCommand::node,
                        command -> command.env().get("CVS_NODES"),
                        command -> command.env().get("CVS_NODE_RANK"))
                .containsExactly(tuple("n2", "n2,n3", "0"), tuple("n3", "n2,n3", "1"));
        assertThat(result.jobs().get(3).nodes().values()).containsExactly(SKIPPED, ERROR, SKIPPED);
        // Nothing is wrong with n2, but it has missed a job.
        assertThat(result.nodes().values()).containsExactly(FAIL, ERROR, FAIL);
    }

    @Test
    void aFailedCellNeitherCancelsNorLendsItsNumbersToTheNext() {
        cluster.reply(
                command -> true,
                command -> Map.of("1", GOOD.exit(1), "2", FakeReply.ok(), "3", GOOD)
                        .get(command.env().get("N")));

        RunResult result = run(Stream.of("1", "2", "3")
                .map(n -> job("sweep").putLabels("N", n).putEnv("N", n))
                .toArray(JobSpec.Builder[]::new));

        assertThat(result.jobs())
                .extracting(
                        JobResult::title,
                        JobResult::verdict,
                        job -> job.measurements().size())
                .containsExactly(
                        tuple("sweep[N=1]", FAIL, 3), tuple("sweep[N=2]", ERROR, 0), tuple("sweep[N=3]", PASS, 3));
        assertThat(cluster.commands().stream()
                        .map(command -> command.env().get("CVS_JOB_ID"))
                        .distinct())
                .hasSize(3);
    }

    @Test
    void aCommandOnTheHeadVetsNoOtherNode() {
        RunResult result = run(JobSpec.builder(
                "j",
                new CommandJobFactory(),
                CommandConfig.builder().run("x").runOn(CommandConfig.RunOn.HEAD).build()));

        assertThat(result.nodes().values()).containsExactly(PASS, SKIPPED, SKIPPED);
        assertThat(result.jobs().get(0).gated()).isFalse();
    }

    @Test
    void aJobRunsInItsOwnContainer() {
        run(
                job("boxed").addNodes("n1").container(Container.of("img")),
                job("bare").addNodes("n1"));

        assertThat(cluster.commands())
                .extracting(FakeCommand::container)
                .containsExactly(Optional.of(Container.of("img")), Optional.empty());
    }

    @Test
    void anInterruptCleansUpSavesTheResultAndVetsNobody() {
        cluster.reply("second", GOOD.hang());
        RunListener interrupter = new RunListener() {
            @Override
            public void jobPolled(JobSpec job, String status, Duration elapsed) {
                Thread.currentThread().interrupt();
            }
        };

        RunResult result = cluster.runner()
                .withListener(interrupter)
                .withRunFolder(folder)
                .run(suite(job("first"), job("second"), job("third")));

        assertThat(Thread.interrupted()).isTrue();
        assertThat(result.complete()).isFalse();
        assertThat(result.jobs()).extracting(JobResult::verdict).containsExactly(PASS, ERROR, ERROR);
        assertThat(RunResult.read(folder).nodes().values()).containsOnly(ERROR);
        assertThat(cluster.commands()).noneMatch(command -> command.script().equals("third"));
    }

    @Test
    void aListenerHearsEachJobAndCannotSpoilTheRun() {
        List<String> heard = new ArrayList<>();
        cluster.replyOn("n1", "", GOOD.pause(Duration.ofMillis(10)));
        RunListener listener = new RunListener() {
            @Override
            public void jobStarted(JobSpec job, List<String> nodes) {
                heard.add(job.name() + nodes);
            }

            @Override
            public void jobPolled(JobSpec job, String status, Duration elapsed) {
                heard.add(status);
                throw new IllegalStateException("a listener's bug");
            }

            @Override
            public void jobFinished(JobResult result) {
                heard.add(result.verdict().name());
            }
        };

        cluster.runner().withListener(listener).run(suite(job("j")));

        assertThat(heard).containsExactly("j[n1, n2, n3]", "2 of 3 finished", "PASS");
    }

    @Test
    void aNodeThatTheClusterLacksIsRefusedBeforeAnythingRuns() {
        assertThatThrownBy(() -> run(job("fine"), job("typo").addNodes("n4")))
                .isInstanceOf(ConfigException.class)
                .hasMessage("job 'typo' names n4, but the cluster has only n[1-3]");
        assertThat(cluster.commands()).isEmpty();
    }

    private RunResult run(JobSpec.Builder... jobs) {
        return cluster.runner().run(suite(jobs));
    }

    private static Suite suite(JobSpec.Builder... jobs) {
        return Suite.of("suite", Stream.of(jobs).map(JobSpec.Builder::build).toList());
    }

    /** A job whose script is its name. */
    private static JobSpec.Builder job(String name) {
        OutputMetric seconds = OutputMetric.named("seconds", "took (\\S+) s")
                .unit("s")
                .take(OutputMetric.Take.LAST)
                .build();
        return JobSpec.builder(
                        name,
                        new CommandJobFactory(),
                        CommandConfig.builder().run(name).addMetrics(seconds).build())
                .addThresholds(Threshold.on("seconds").max(2).build());
    }
}
