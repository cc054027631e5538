package dev.cvs.testkit;

import static dev.cvs.testkit.Jobs.running;
import static dev.cvs.testkit.Jobs.suite;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.job.JobContext;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.mockito.Answers;

/** Whole suites on a Mockito mock. */
class MockedOrchestratorTest {
    private final Suite suite = suite(
            running("first", "a"),
            running("second", "b")
                    .addNeeds("first")
                    .container(Container.builder().image("any").build()));

    @ParameterizedTest
    @EnumSource(names = {"RETURNS_DEFAULTS", "RETURNS_SELF", "RETURNS_DEEP_STUBS", "RETURNS_MOCKS"})
    void onlyTheNodesAndTheJobsOwnCallsNeedStubs(Answers answers, @TempDir Path folder) {
        Orchestrator cluster = mock(Orchestrator.class, answers);
        when(cluster.nodes()).thenReturn(Node.list("n[1-2]"));
        when(cluster.startEach(any(), any()))
                .thenAnswer(
                        call -> ProcessGroup.of(ProcessStatus.exited("n1", 0, ""), ProcessStatus.exited("n2", 1, "")));

        RunResult result = SuiteRunner.on(cluster).withRunFolder(folder).run(suite);

        assertThat(result.jobs().get(0).nodes().values()).containsExactly(Verdict.PASS, Verdict.FAIL);
        assertThat(result.jobs().get(1).nodes().values()).containsExactly(Verdict.PASS, Verdict.SKIPPED);
        verify(cluster, never()).close();
    }

    @ParameterizedTest
    @EnumSource(names = {"RETURNS_DEFAULTS", "RETURNS_DEEP_STUBS"})
    void aCallThatIsNotStubbedIsNamed(Answers answers) {
        Orchestrator cluster = mock(Orchestrator.class, answers);
        assertThatThrownBy(() -> SuiteRunner.on(cluster).run(suite)).hasMessageContaining("stub nodes()");
        when(cluster.nodes()).thenReturn(Node.list("n[1-2]"));

        RunResult result = SuiteRunner.on(cluster).run(suite);

        assertThat(result.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(result.jobs().get(0).findings().get(0).message()).containsPattern("stub .*startEach\\(\\)");
    }

    @Test
    void soIsOneThatASingleStageMakes() {
        Orchestrator view =
                JobContext.of(mock(Orchestrator.class)).orchestrator().host();

        assertThatThrownBy(() -> view.exec(Command.of("nproc"))).hasMessageContainingAll("'nproc'", "stub exec()");
        assertThatThrownBy(() -> view.upload(Path.of("a"), "b")).hasMessageContaining("stub upload()");
        assertThatThrownBy(() -> view.reach("n1", 80)).hasMessageContaining("stub reach()");
    }
}
