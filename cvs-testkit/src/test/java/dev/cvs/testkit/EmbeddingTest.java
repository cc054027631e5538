package dev.cvs.testkit;

import static dev.cvs.testkit.Jobs.running;
import static dev.cvs.testkit.Jobs.suite;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.RunHandle;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The library inside another program. */
class EmbeddingTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @TempDir
    Path folder;

    @Test
    void cancellingOneRunEndsItsProcessesAndSparesAnotherOnTheSameCluster() throws IOException {
        ThreadLeakDetector leaks = new ThreadLeakDetector();
        Path pid = folder.resolve("pid");
        Path go = folder.resolve("go");
        Plugins plugins = Plugins.load(leaks);
        Suite endless =
                suite(running("endless", "echo $$ >" + pid + ".$CVS_NODE; exec sleep 600"), running("next", ":"));
        Suite waiting = suite(running("waiting", "until [ -e " + go + " ]; do sleep 0.05; done"));

        try (Orchestrator cluster = plugins.inContext(() -> Jobs.local(folder));
                RunHandle first = SuiteRunner.on(cluster).withPlugins(plugins).start(endless);
                RunHandle second = SuiteRunner.on(cluster).withPlugins(plugins).start(waiting)) {
            Path own = folder.resolve("pid.n2");
            await().atMost(PATIENCE).until(() -> own.toFile().length() > 0);
            assertThat(first.await(Duration.ZERO)).isEmpty();
            assertThat(leaks.survivors(Duration.ZERO)).contains("cvs-run");

            first.cancel();
            first.cancel();

            assertThat(first.await().complete()).isFalse();
            assertThat(first.await().nodes().values()).containsOnly(Verdict.ERROR);
            assertThat(ProcessHandle.of(Long.parseLong(Files.readString(own).strip()))
                            .flatMap(process -> process.info().command()))
                    .isEmpty();
            Files.createFile(go);
            assertThat(second.await().verdict()).isEqualTo(Verdict.PASS);
        }
        assertThat(leaks.survivors()).isEmpty();
    }

    @Test
    void aListenerHearsEachEventAndMayCancelAndTheRunCanBeResumed() {
        FakeOrchestrator cluster = FakeOrchestrator.of("n1").reply("", FakeReply.ok());
        SuiteRunner runner = cluster.runner().withRunFolder(folder);
        Suite suite = suite(running("one", "a"), running("two", "b"));
        CompletableFuture<RunHandle> handle = new CompletableFuture<>();
        List<String> events = new ArrayList<>();
        RunListener listener = new RunListener() {
            @Override
            public void jobFinished(JobResult result) {
                events.add(result.name() + " " + result.verdict());
                handle.join().close();
            }
        };

        try (RunHandle run = runner.withListener(listener).start(suite)) {
            CompletableFuture<Boolean> interrupted = run.result()
                    .thenApply(result -> Thread.currentThread().isInterrupted())
                    .toCompletableFuture();
            handle.complete(run);

            assertThat(interrupted.join())
                    .as("the callback's thread is interrupted")
                    .isFalse();
            assertThat(run.await().complete()).isFalse();
        }
        assertThat(events).containsExactly("one PASS", "two ERROR");
        assertThat(runner.resume(suite).verdict()).isEqualTo(Verdict.PASS);
    }

    @Test
    void aBadSuiteOrATakenFolderIsRefusedByStartItself() {
        SuiteRunner runner =
                FakeOrchestrator.of("n1").reply("", FakeReply.ok()).runner().withRunFolder(folder);
        runner.run(suite(running("one", "a")));

        assertThatThrownBy(() -> runner.start(suite(running("one", "a").addNodes("n9"))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("n9");
        assertThatThrownBy(() -> runner.start(suite(running("one", "a"))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("already holds a run");
    }

    @Test
    void whatTheRunThrowsReachesTheCaller() {
        try (RunHandle run = FakeOrchestrator.of("n1").runner().start(suite(running("one", "./unscripted")))) {
            assertThatThrownBy(run::await).isInstanceOf(AssertionError.class).hasMessageContaining("./unscripted");
        }
    }

    @Test
    void anHourOfOutputIsFollowedInVirtualTime() {
        FakeReply hour = FakeReply.ok();
        for (int step = 0; step < 360; step++) {
            hour = hour.pause(Duration.ofSeconds(10)).print("step " + step + "\n");
        }
        SuiteRunner runner = FakeOrchestrator.of("n1").reply("", hour).runner().withRunFolder(folder);

        RunResult result = runner.run(
                suite(running("train", "t").timeout(Duration.ofHours(2)).idleTimeout(Duration.ofSeconds(11))));

        assertThat(result.verdict()).isEqualTo(Verdict.PASS);
        assertThat(result.seconds()).isBetween(3600.0, 3601.0);
        assertThat(folder.resolve("train/n1.log")).content().hasLineCount(360);
    }

    @Test
    void aContextClassLoaderThatCannotSeeTheLibraryIsPassedOver() {
        Plugins found = Plugins.load(ClassLoader.getPlatformClassLoader()).inContext(Plugins::load);

        assertThat(found.jobType("command")).isInstanceOf(CommandJobFactory.class);
    }

    @Test
    void aShutdownLetsEveryRunCleanUpBeforeTheirClusterIsClosedAndNothingIsPrinted() throws Exception {
        String withoutLogging = Splitter.on(File.pathSeparator)
                .splitToStream(System.getProperty("java.class.path"))
                .filter(entry -> !entry.contains("slf4j-nop"))
                .collect(joining(File.pathSeparator));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process program = new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        withoutLogging,
                        ExitingProgram.class.getName(),
                        folder.toString())
                .redirectErrorStream(true)
                .start();

        assertThat(program.getInputStream()).isEmpty();
        assertThat(program.waitFor()).isZero();
        for (String run : List.of("quick", "slow")) {
            assertThat(RunResult.read(folder.resolve(run)).jobs().get(0).findings())
                    .as(run)
                    .extracting(Finding::code)
                    .containsOnly("interrupted");
        }
    }

    /** Exits in the middle of two runs, one of whose processes is slow to end. */
    static final class ExitingProgram {
        private ExitingProgram() {}

        public static void main(String[] args) {
            Path folder = Path.of(args[0]);
            SuiteRunner runner = SuiteRunner.on(Jobs.local(folder));
            Map.of("quick", "", "slow", "trap 'sleep 1; exit' TERM; ").forEach((name, trap) -> {
                Path begun = folder.resolve(name + ".begun");
                runner.withRunFolder(folder.resolve(name))
                        .start(suite(running(name, trap + ": >" + begun + "; sleep 600 & wait")
                                .addNodes("n1")));
                await().atMost(PATIENCE).until(() -> Files.exists(begun));
            });
            System.exit(0);
        }
    }
}
