package dev.cvs.testkit;

import static dev.cvs.testkit.Jobs.running;
import static dev.cvs.testkit.Jobs.suite;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.job.Outcome;
import dev.cvs.job.ScriptJobFactory;
import dev.cvs.log.LogLine;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Event;

class SuiteExtensionTest {
    /** It fails on purpose, and is nested so that only {@link #outcomes} runs it. */
    static final class Sample {
        static final Deque<Orchestrator> OPENED = new ConcurrentLinkedDeque<>();

        @RegisterExtension
        static final SuiteExtension CLUSTER = SuiteExtension.on(() -> {
            OPENED.add(cluster());
            return OPENED.getLast();
        });

        @TestFactory
        Stream<DynamicTest> mixed(SuiteRunner runner) {
            return SuiteExtension.tests(
                    runner,
                    suite(
                            running("good", "fine"),
                            running("bad", "crash").putLabels("size", "8"),
                            running("later", "fine").addNeeds("bad"),
                            running("unsure", "absent")));
        }

        @TestFactory
        Stream<DynamicTest> unscripted(SuiteRunner runner) {
            return SuiteExtension.tests(runner, suite(running("one", "other"), running("two", "fine")));
        }
    }

    private static FakeOrchestrator cluster() {
        return FakeOrchestrator.of("n1")
                .reply("fine", FakeReply.ok())
                .reply("crash", FakeReply.printing("disk gone\n").exit(3))
                .reply("absent", FakeReply.ok().exit(127));
    }

    @Test
    void eachJobIsATestWithItsVerdictAndTheClusterIsClosed() {

        assertThat(outcomes("mixed"))
                .satisfiesExactly(
                        good -> assertThat(good).isEqualTo("good SUCCESSFUL"),
                        bad -> assertThat(bad)
                                .startsWith("bad[size=8] FAILED java.lang.AssertionError")
                                .contains("FAIL n1: exited with 3", "n1.log:1: disk gone"),
                        later -> assertThat(later).startsWith("later ABORTED").contains("n1 did not pass bad"),
                        unsure -> assertThat(unsure)
                                .startsWith("unsure FAILED dev.cvs.CvsException")
                                .contains("ERROR n1"));
        assertThat(Sample.OPENED.getLast().exec(Command.of("fine"))).noneMatch(ExecResult::succeeded);
    }

    @Test
    void aRunThatBreaksFailsEveryTestThatIsLeft() {
        assertThat(outcomes("unscripted"))
                .hasSize(2)
                .allMatch(test -> test.contains("FAILED java.lang.AssertionError: No reply"));
    }

    @Test
    void aRunInWhichEverythingIsSkippedIsAnError() {
        ScriptJobFactory<JobContractTest.Config> idle = new JobContractTest.Speed() {
            @Override
            protected void judge(
                    JobContractTest.Config config, String node, List<LogLine> output, Outcome.Builder outcome) {
                outcome.addSkipped(node);
            }
        };
        Suite suite = suite(JobSpec.builder("idle", idle, new JobContractTest.Config("fine")));

        try (Stream<DynamicTest> tests = SuiteExtension.tests(cluster().runner(), suite)) {
            assertThatThrownBy(tests.toList().get(0).getExecutable()::execute).hasMessage("every job was skipped");
        }
    }

    private static List<String> outcomes(String factory) {
        return EngineTestKit.engine("junit-jupiter")
                .selectors(DiscoverySelectors.selectMethod(Sample.class, factory, SuiteRunner.class))
                .execute()
                .testEvents()
                .finished()
                .map(SuiteExtensionTest::describe)
                .toList();
    }

    private static String describe(Event event) {
        TestExecutionResult result = event.getRequiredPayload(TestExecutionResult.class);
        return event.getTestDescriptor().getDisplayName() + " " + result.getStatus()
                + result.getThrowable().map(thrown -> " " + thrown).orElse("");
    }
}
