package dev.cvs.testkit;

import static dev.cvs.testkit.Jobs.running;
import static dev.cvs.testkit.Jobs.suite;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.RunHandle;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.RunProgress;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing can swallow a cancel, and a handle tells how far its run has come. */
class CancelTest {
    private final FakeOrchestrator cluster = FakeOrchestrator.of("n[1-2]")
            .reply("quick", FakeReply.printing("done\n"))
            .reply("endless", FakeReply.printing("begun\n").hang());
    private final Suite suite =
            suite(running("first", "quick"), running("second", "endless"), running("third", "quick"));

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aListenerThatBlocksAndHidesTheInterruptCannotKeepTheRunGoing(boolean throwsAnother)
            throws InterruptedException {
        CountDownLatch blocked = new CountDownLatch(1);
        RunListener stuck = new RunListener() {
            @Override
            public void progressed(RunProgress progress) {
                try {
                    if (progress.jobFraction().isPresent() || blocked.getCount() == 0) {
                        blocked.countDown();
                        Thread.sleep(Long.MAX_VALUE);
                    }
                } catch (InterruptedException e) {
                    if (throwsAnother) {
                        throw new IllegalStateException("no cause is given");
                    }
                }
            }
        };
        try (RunHandle run = SuiteRunner.on(cluster).withListener(stuck).start(suite)) {
            blocked.await();
            run.cancel();

            assertThat(run.await().cancelled()).isTrue();
            assertThat(run.await().nodes().values()).containsOnly(Verdict.ERROR);
        }
        assertThat(cluster.running()).isEmpty();
        assertThat(cluster.commands())
                .extracting(FakeCommand::script)
                .containsExactly("quick", "quick", "endless", "endless");
    }

    @Test
    void anInterruptThatAListenerWrapsCancelsARunOnTheCallersThread() {
        RunListener wrapping = new RunListener() {
            @Override
            public void jobStarted(JobSpec job, List<String> nodes) {
                throw new IllegalStateException(new InterruptedException());
            }
        };

        RunResult result = SuiteRunner.on(cluster).withListener(wrapping).run(suite);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(result.cancelled()).isTrue();
        assertThat(cluster.commands()).isEmpty();
    }

    @Test
    void aBackEndThatHidesTheInterruptCannotEither() {
        CompletableFuture<RunHandle> handle = new CompletableFuture<>();
        cluster.reply(command -> command.script().equals("endless"), command -> {
            handle.join().cancel();
            boolean unused = Thread.interrupted();
            return FakeReply.ok().hang();
        });
        try (RunHandle run = SuiteRunner.on(cluster).start(suite)) {
            handle.complete(run);

            assertThat(run.await().cancelled()).isTrue();
            assertThat(run.await().jobs().get(1).findings())
                    .extracting(Finding::code)
                    .containsExactly("interrupted");
        }
    }

    @Test
    void aHeldRunShowsItsStateAndIsResumedThroughAHandle() throws InterruptedException {
        SuiteRunner runner = SuiteRunner.on(cluster).withRunFolder(folder);
        cluster.clock().holdAfter(Duration.ofMinutes(5));
        try (RunHandle run = runner.start(suite)) {
            cluster.clock().awaitHold();

            assertThat(run.snapshot().finished()).extracting(JobResult::name).containsExactly("first");
            assertThat(run.snapshot().job()).contains(suite.jobs().get(1));
            assertThat(cluster.running()).hasSize(2);
        }
        assertThat(RunResult.read(folder).cancelled()).isTrue();

        cluster.reply("endless", FakeReply.ok());
        try (RunHandle run = runner.startResuming(suite)) {
            assertThat(run.await().verdict()).isEqualTo(Verdict.PASS);
            assertThat(run.await().cancelled()).isFalse();
            assertThat(run.snapshot().fraction()).isEqualTo(1);
        }
        assertThatThrownBy(() -> runner.resume(suite(running("other", "quick"))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("not the suite");
    }

    @Test
    void everyListenerHearsLinesAndFractionsThatNeverFall() {
        cluster.job("second", FakeJob.ok().take(Duration.ofMinutes(10)));
        List<String> events = new ArrayList<>();
        List<Double> fractions = new ArrayList<>();

        SuiteRunner.on(cluster)
                .withListener(new RunListener() {
                    @Override
                    public void runStarted(Suite begun) {
                        events.add("start");
                    }

                    @Override
                    public void jobPrinted(JobSpec job, String node, List<LogLine> lines) {
                        events.add(job.name() + " " + node + " " + lines.get(0).text());
                    }

                    @Override
                    public void runFinished(RunResult result) {
                        events.add(result.verdict().name());
                    }
                })
                .withListener(new RunListener() {
                    @Override
                    public void progressed(RunProgress progress) {
                        fractions.add(progress.fraction());
                    }
                })
                .run(suite);

        assertThat(events)
                .containsExactly("start", "first n1 done", "first n2 done", "third n1 done", "third n2 done", "PASS");
        assertThat(fractions).isSorted().startsWith(0.0).endsWith(1.0).anyMatch(part -> part > 0.49 && part < 0.51);
    }
}
