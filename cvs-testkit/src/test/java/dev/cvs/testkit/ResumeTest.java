package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.Plugins;
import dev.cvs.cluster.ExecResult;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.command.OutputMetric;
import dev.cvs.internal.config.SuiteWriter;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Locate;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResumeTest {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final FakeReply CLIENT =
            FakeReply.printing("one\ntw").pause(SECOND).print("o\nthree\n").pause(SECOND);
    private static final int WHILE_THE_CLIENT_RUNS = 34;

    @TempDir
    Path scratch;

    private FakeOrchestrator cluster;
    private int runs;

    @Test
    void whereverTheRunnerDiesTheResultIsThatOfAnUndisturbedRunAndNothingStartsTwice() {
        Suite suite = suite(new StagedJob.Config(false, false));
        RunResult undisturbed = newCluster()
                .runner()
                .withRunFolder(scratch.resolve("undisturbed"))
                .run(suite);
        assertThat(undisturbed.failedNodes()).containsExactly("b");

        int moment = 0;
        for (Optional<Path> remains = dieAt(0, suite); remains.isPresent(); remains = dieAt(++moment, suite)) {
            // Far past idle_timeout, if the gap counted, and within the time that a process may live.
            cluster.clock().advance(Duration.ofSeconds(50));
            RunResult resumed = resume(remains.get(), suite);

            assertThat(essence(resumed)).as("moment %d", moment).isEqualTo(essence(undisturbed));
            assertThat(starts())
                    .as("moment %d", moment)
                    .containsExactlyInAnyOrder("server a", "server b", "client a", "client b", "last a");
            assertThat(cluster.running()).isEmpty();
            assertThat(remains.get().resolve("staged/a.client.log")).content().isEqualTo("one\ntwo\nthree\n");
            assertThat(remains.get().resolve(".state").toFile().list()).containsExactlyInAnyOrder("lock", "run.json");
        }
        assertThat(moment).isGreaterThan(50);
    }

    @Test
    void theSuiteMayHaveBeenWrittenWithFewerDefaultsOrInAnotherOrderButNotWithOtherValues() {
        Suite suite = Jobs.suite(Jobs.running("j", "x").putEnv("A", "1").putEnv("B", "2"));
        String earlier = "{name: suite, jobs: [{name: j, type: command, env: {B: 2, A: 1}, config: {run: x}}]}";

        assertThat(SuiteWriter.isWrittenAs(suite, earlier, Plugins.load())).isTrue();
        for (String other :
                List.of(earlier.replace("B: 2, ", ""), earlier.replace("run: x", "run: x, run_on: head"), "{", "")) {
            assertThat(SuiteWriter.isWrittenAs(suite, other, Plugins.load()))
                    .as(other)
                    .isFalse();
        }
    }

    @Test
    void aResumedRunCanDieAndBeResumedAgain() {
        Suite suite = suite(new StagedJob.Config(false, false));
        Path folder = dieAt(WHILE_THE_CLIENT_RUNS, suite).orElseThrow();

        Path again = CrashingRunner.dieAt(7, cluster, scratch, runner -> runner.resume(suite), folder)
                .orElseThrow();

        assertThat(resume(again, suite).jobs().get(0).facts()).containsEntry("a", "one|two|three");
        assertThat(starts()).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"true,false,part of its work runs inside the runner", "false,true,it did not repeat the steps"})
    void aJobThatCannotBeReplayedIsEndedAndStartedAgain(boolean reach, boolean erratic, String reason) {
        Suite suite = suite(new StagedJob.Config(reach, erratic));

        JobResult job = resume(dieAt(WHILE_THE_CLIENT_RUNS, suite).orElseThrow(), suite)
                .jobs()
                .get(0);

        assertThat(job.findings())
                .anyMatch(finding -> !finding.blocks() && finding.message().contains(reason));
        assertThat(job.facts()).containsEntry("a", "one|two|three");
        assertThat(job.logs()).contains("staged-2/a.client.log");
        assertThat(cluster.running()).isEmpty();
    }

    @Test
    void aProcessThatItsNodeHasLostIsNotStartedAgain() {
        Suite suite = suite(new StagedJob.Config(false, false));
        Path folder = dieAt(WHILE_THE_CLIENT_RUNS, suite).orElseThrow();
        cluster.on(List.of("a"))
                .forJob(cluster.commands().get(0).env().get("CVS_JOB_ID"), Map.of())
                .cleanUp();
        cluster.reply(
                "printf",
                FakeReply.printing("cvs: it is gone from its node, with its log; did the node restart?")
                        .exit(127));

        RunResult result = resume(folder, suite);

        assertThat(result.nodes().get("a")).isEqualTo(Verdict.ERROR);
        assertThat(result.jobs().get(0).findings())
                .anyMatch(finding -> finding.message().contains("did the node restart"));
        assertThat(starts()).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {".journal", ".client.log"})
    void aFileThatWasCutShortCostsNothing(String ending) throws IOException {
        Suite suite = suite(new StagedJob.Config(false, false));
        Path folder = dieAt(WHILE_THE_CLIENT_RUNS, suite).orElseThrow();
        try (Stream<Path> files = Files.walk(folder)) {
            Path file = files.filter(path -> path.toString().endsWith(ending))
                    .sorted()
                    .findFirst()
                    .orElseThrow();
            byte[] whole = Files.readAllBytes(file);
            Files.write(file, Arrays.copyOf(whole, whole.length - 3));
        }

        assertThat(resume(folder, suite).jobs().get(0).facts()).containsEntry("a", "one|two|three");
        assertThat(starts()).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 40, 90, 150})
    void aSearchGoesOnWithTheGroupsThatWereRunning(int moment) {
        cluster = FakeOrchestrator.of("n[1-8]")
                .reply(
                        command -> true,
                        command -> FakeReply.printing(
                                        command.env()
                                                        .getOrDefault("CVS_NODES", "")
                                                        .contains("n3")
                                                ? "t 9\n"
                                                : "t 2\n")
                                .pause(SECOND));
        CommandConfig config = CommandConfig.builder()
                .run("bench")
                .addMetrics(OutputMetric.named("t", "t (.)")
                        .better(Metric.Better.LOWER)
                        .build())
                .build();
        Suite suite = Suite.of(
                "s",
                List.of(JobSpec.builder("pairs", new CommandJobFactory(), config)
                        .locate(Locate.by("t").build())
                        .build()));

        RunResult result = resume(
                CrashingRunner.dieAt(moment, cluster, scratch, runner -> runner.run(suite), scratch.resolve("run"))
                        .orElseThrow(),
                suite);

        assertThat(result.failedNodes()).containsExactly("n3");
        assertThat(cluster.commands())
                .filteredOn(command -> command.script().equals("bench"))
                .hasSize(3 * 8);
        assertThat(cluster.running()).isEmpty();
    }

    @Test
    void aJournalDoesNotGrowWhileNothingHappensAndStillReplays() throws IOException {
        Suite suite = Jobs.suite(Jobs.running("silent", "client").timeout(Duration.ofHours(1)));
        List<Long> sizes = new ArrayList<>();

        for (int moment : List.of(200, 2000)) {
            cluster = FakeOrchestrator.of("a,b")
                    .reply("client", FakeReply.printing("").pause(Duration.ofMinutes(30)));
            Path folder = CrashingRunner.dieAt(
                            moment, cluster, scratch, runner -> runner.run(suite), scratch.resolve("run" + moment))
                    .orElseThrow();
            try (Stream<Path> files = Files.list(folder.resolve(".state"))) {
                sizes.add(files.mapToLong(file -> file.toFile().length()).sum());
            }

            assertThat(resume(folder, suite).verdict()).isEqualTo(Verdict.PASS);
            assertThat(starts()).containsExactlyInAnyOrder("client a", "client b");
        }
        assertThat(sizes.get(1)).isLessThan(sizes.get(0) + 100);
    }

    @Test
    void jobsThatEndedSinceTheResultWasLastSavedAreNotRunAgain() {
        Suite suite = Jobs.suite(IntStream.range(0, 40)
                .mapToObj(index -> Jobs.running("j" + index, "client" + index))
                .toArray(JobSpec.Builder[]::new));
        int moments = CrashingRunner.momentsOf(
                        FakeOrchestrator.of("a").reply("client", FakeReply.printing("")), runner -> runner.run(suite))
                .size();

        for (int moment = moments / 2; moment < moments; moment += moments / 10) {
            cluster = FakeOrchestrator.of("a").reply("client", FakeReply.printing(""));
            Path folder = CrashingRunner.dieAt(
                            moment, cluster, scratch, runner -> runner.run(suite), scratch.resolve("run" + moment))
                    .orElseThrow();

            assertThat(resume(folder, suite).jobs()).hasSize(40).allMatch(job -> job.verdict() == Verdict.PASS);
            assertThat(starts()).hasSize(40).doesNotHaveDuplicates();
        }
    }

    @Test
    void stopEndsWhatWasLeftAndSaysWhereItCouldNot() {
        Suite suite = suite(new StagedJob.Config(false, false));
        SuiteRunner runner = dieAt(WHILE_THE_CLIENT_RUNS, suite)
                .map(cluster.runner()::withRunFolder)
                .orElseThrow();
        assertThat(cluster.running()).hasSize(4);

        cluster.cutOff("b", Duration.ZERO);
        assertThat(runner.stop(suite)).extracting(ExecResult::node).containsExactly("b");
        cluster.cutOff("b", Duration.ofDays(1));
        assertThat(cluster.running()).extracting(FakeCommand::node).containsOnly("b");
        assertThat(runner.stop(suite)).isEmpty();

        assertThat(cluster.running()).isEmpty();
        assertThat(runner.resume(suite).failedNodes()).containsExactly("b");
    }

    @Test
    void aRunIsLeftAsItIsForAnotherSuiteOtherNodesOrNoConnection() {
        Suite suite = suite(new StagedJob.Config(false, false));
        Path folder = dieAt(WHILE_THE_CLIENT_RUNS, suite).orElseThrow();

        assertThatThrownBy(() -> resume(folder, suite(new StagedJob.Config(true, false))))
                .hasMessageContaining("not the suite that the run began with");
        assertThatThrownBy(() -> FakeOrchestrator.of("a,c")
                        .runner()
                        .withRunFolder(folder)
                        .resume(suite))
                .hasMessageContaining("the run began on a,b");
        assertThatThrownBy(() -> FakeOrchestrator.of("a,b")
                        .cutOff("a,b", Duration.ZERO)
                        .runner()
                        .withRunFolder(folder)
                        .resume(suite))
                .hasMessageContaining("no node answers");
        assertThatThrownBy(() -> resume(scratch, suite)).hasMessageContaining("is not the folder of a run");
        assertThat(resume(folder, suite).failedNodes()).containsExactly("b");
    }

    @Test
    void anInterruptedRunRepeatsOnlyItsUnfinishedJobs() {
        Suite suite = suite(new StagedJob.Config(false, false));
        SuiteRunner runner = newCluster().runner().withRunFolder(scratch.resolve("run"));
        runner.withListener(new RunListener() {
                    @Override
                    public void jobFinished(JobResult result) {
                        Thread.currentThread().interrupt();
                    }
                })
                .run(suite);
        assertThat(Thread.interrupted()).isTrue();

        RunResult result = runner.resume(suite);

        assertThat(result.complete()).isTrue();
        assertThat(result.jobs()).extracting(JobResult::verdict).containsExactly(Verdict.FAIL, Verdict.PASS);
        assertThat(starts()).doesNotHaveDuplicates();
        assertThat(runner.resume(suite)).isEqualTo(result);
    }

    private FakeOrchestrator newCluster() {
        cluster = FakeOrchestrator.of("a,b")
                .reply("", FakeReply.ok())
                .reply("server", FakeReply.printing("up\n").hang())
                .reply("client", CLIENT)
                .replyOn("b", "client", CLIENT.exit(3));
        return cluster;
    }

    private Optional<Path> dieAt(int moment, Suite suite) {
        return CrashingRunner.dieAt(
                moment, newCluster(), scratch, runner -> runner.run(suite), scratch.resolve("run" + runs++));
    }

    private RunResult resume(Path folder, Suite suite) {
        return cluster.runner().withRunFolder(folder).resume(suite);
    }

    private List<String> starts() {
        return cluster.commands().stream()
                .filter(command -> command.script().matches("(server|client|last).*"))
                .map(command -> command.script().replaceFirst(" .*", "") + " " + command.node())
                .toList();
    }

    private static Suite suite(StagedJob.Config config) {
        return Suite.of(
                "s",
                List.of(
                        JobSpec.builder("staged", new StagedJob.Factory(), config)
                                .timeout(Duration.ofMinutes(1))
                                .idleTimeout(Duration.ofSeconds(5))
                                .build(),
                        JobSpec.builder(
                                        "last",
                                        new CommandJobFactory(),
                                        CommandConfig.builder().run("last").build())
                                .addNeeds("staged")
                                .build()));
    }

    private static List<Object> essence(RunResult result) {
        return result.jobs().stream()
                .<Object>map(job -> List.of(
                        job.nodes(),
                        job.measurements(),
                        job.facts(),
                        job.logs(),
                        job.findings().stream().filter(Finding::blocks).toList()))
                .toList();
    }
}
