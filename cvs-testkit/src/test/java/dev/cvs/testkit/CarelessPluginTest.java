package dev.cvs.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.cvs.Plugins;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.job.Watcher;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Reporter;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever a job type, watcher or reporter gets wrong, the engine cleans up and passes no bad node. */
public class CarelessPluginTest {
    private final FakeOrchestrator cluster =
            FakeOrchestrator.of("a,b").reply("", FakeReply.ok().hang());
    private final TrainingJob job = mock(TrainingJob.class);
    private Orchestrator given;
    private ProcessGroup work;

    public static class Alarm implements Watcher {
        @Override
        public String name() {
            return "alarm";
        }

        @Override
        public String description() {
            return "Blames the last node.";
        }

        @Override
        public Snapshot snapshot(Orchestrator hosts) {
            return () -> List.of(
                    Finding.fail("ecc", "new errors").on(hosts.nodes().get(1).name()));
        }
    }

    public static class OneLine implements Reporter {
        @Override
        public String fileName() {
            return "verdict.txt";
        }

        @Override
        public void write(RunResult result, OutputStream out) throws IOException {
            out.write(result.verdict().name().getBytes(UTF_8));
            if (result.verdict() == Verdict.PASS) {
                throw new IOException("out of ink");
            }
        }
    }

    @BeforeEach
    void aJobThatStartsWorkAndVouchesForEveryNode() {
        doAnswer(call -> work = given.start("work", Command.of("work")))
                .when(job)
                .launch();
        when(job.poll()).thenAnswer(call -> Progress.of(work.poll()));
        when(job.verify()).thenReturn(Outcome.builder().addChecked("a", "b").build());
    }

    @AfterEach
    void itIsClosedAndNothingRuns() {
        verify(job).close();
        assertThat(cluster.running()).isEmpty();
    }

    @Test
    void anExitCodeThatItIgnoresStillFailsTheNode() {
        cluster.reply("", FakeReply.ok()).replyOn("b", "", FakeReply.ok().exit(7));
        doAnswer(call -> Progress.finished()).when(job).poll();

        assertThat(run().nodes().values()).containsExactly(Verdict.PASS, Verdict.FAIL);
    }

    @Test
    void aDeadlineThatItIgnoresStillFailsTheJob() {
        RunResult result = run();

        assertThat(result.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(result.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @Test
    void itCannotKeepStartingWorkPastItsDeadline() {
        AtomicInteger count = new AtomicInteger();
        cluster.reply("", FakeReply.ok());
        doAnswer(call -> Progress.running(""
                        + given.start("p" + count.incrementAndGet(), Command.of("again"))
                                .poll()
                                .size()))
                .when(job)
                .poll();

        assertThat(run().jobs().get(0).findings()).extracting(Finding::code).containsExactly("timeout");
    }

    @Test
    void aServerThatItLeavesRunningIsEndedAndIsNoFault() {
        doAnswer(call -> Progress.finished()).when(job).poll();

        assertThat(run().verdict()).isEqualTo(Verdict.PASS);
    }

    @Test
    void anExceptionIsAnErrorThatNamesTheStage() {
        doThrow(new IllegalStateException("boom")).when(job).poll();

        JobResult result = run().jobs().get(0);

        assertThat(result.nodes().values()).containsOnly(Verdict.ERROR);
        assertThat(result.findings().get(0).message()).startsWith("poll failed: java.lang.IllegalStateException: boom");
    }

    @Test
    void anObstacleInPrepareEndsTheJobBeforeItsLaunch() {
        when(job.prepare())
                .thenReturn(List.of(Finding.error("missing-tool", "no tool").on("b")));

        assertThat(run().nodes().values()).containsOnly(Verdict.ERROR);
        verify(job, never()).launch();
    }

    @Test
    void aWatcherCanFailAJobAndAReporterWritesItsFile(@TempDir Path folder) throws IOException {
        cluster.reply("", FakeReply.ok());

        RunResult result = withPlugins(folder)
                .run(Suite.of("s", List.of(spec().addWatch("alarm").build())));

        assertThat(result.failedNodes()).containsExactly("b");
        assertThat(folder.resolve("run/verdict.txt")).hasContent("FAIL");
    }

    @Test
    void aReporterThatFailsLeavesAWarningAndNoHalfFile(@TempDir Path folder) throws IOException {
        cluster.reply("", FakeReply.ok());

        RunResult result = withPlugins(folder).run(Suite.of("s", List.of(spec().build())));

        assertThat(result.verdict()).isEqualTo(Verdict.PASS);
        assertThat(RunResult.read(folder.resolve("run")).warnings())
                .containsExactly("verdict.txt could not be written: out of ink");
        assertThat(folder.resolve("run").toFile().list()).noneMatch(name -> name.contains("verdict"));
    }

    private SuiteRunner withPlugins(Path folder) throws IOException {
        Path services = Files.createDirectories(folder.resolve("META-INF/services"));
        Files.writeString(services.resolve(Watcher.class.getName()), Alarm.class.getName());
        Files.writeString(services.resolve(Reporter.class.getName()), OneLine.class.getName());
        ClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
        return cluster.runner().withPlugins(Plugins.load(loader)).withRunFolder(folder.resolve("run"));
    }

    private RunResult run() {
        return cluster.runner().run(Suite.of("s", List.of(spec().build())));
    }

    @Test
    @SuppressWarnings("unchecked")
    void aConfigurationThatNoFileCouldHoldStillGetsItsResult() {
        TrainingJobFactory<InCode> factory = mock(TrainingJobFactory.class);
        when(factory.type()).thenReturn("in-code");
        when(factory.configClass()).thenReturn(InCode.class);
        when(factory.create(any(), any())).thenReturn(job);
        when(job.prepare()).thenReturn(List.of(Finding.error("missing-tool", "no tool")));
        InCode config = new InCode(String::isEmpty, Set.of("x"), new Object());

        RunResult result = cluster.runner().run(Jobs.suite(JobSpec.builder("j", factory, config)));

        assertThat(result.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(result.suite().orElseThrow()).contains("test: (given in code)", "- x");
    }

    record InCode(Predicate<String> test, Set<String> names, Object anything) {}

    record NoKeys() {}

    @SuppressWarnings("unchecked")
    private JobSpec.Builder spec() {
        TrainingJobFactory<NoKeys> factory = mock(TrainingJobFactory.class);
        when(factory.type()).thenReturn("careless");
        when(factory.configClass()).thenReturn(NoKeys.class);
        when(factory.create(any(), any())).thenAnswer(call -> {
            given = call.<JobContext>getArgument(0).orchestrator();
            return job;
        });
        return JobSpec.builder("j", factory, new NoKeys()).timeout(Duration.ofSeconds(10));
    }
}
