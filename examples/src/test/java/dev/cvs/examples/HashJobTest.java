package dev.cvs.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.TrainingJob;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.RunResult;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A custom job, taken through its four stages with a plain Mockito mock. */
class HashJobTest {
    private final Orchestrator cluster = mock(Orchestrator.class);
    private final TrainingJob job =
            new HashJobFactory().create(JobContext.of(cluster), new HashJobFactory.Config("/data/set", "c0ffee"));

    @Test
    void timesEachNodeAndNamesTheOneWithOtherData() {
        when(cluster.start(any(), any()))
                .thenReturn(ProcessGroup.of(
                        ProcessStatus.exited("n1", 0, "c0ffee  -\n1.50\n"),
                        ProcessStatus.exited("n2", 0, "decaf  -\n2.00\n")));

        assertThat(job.prepare()).isEmpty();
        job.launch();
        assertThat(job.poll().over()).isTrue();
        Outcome outcome = job.verify();

        assertThat(outcome.measurements()).extracting(Measurement::value).containsExactly(1.5);
        assertThat(outcome.findings())
                .extracting(Finding::code, Finding::node)
                .containsExactly(tuple("wrong-hash", Optional.of("n2")));
    }

    @Test
    void reportsANodeThatIsUnreachable() {
        when(cluster.start(any(), any())).thenReturn(ProcessGroup.of(ProcessStatus.unreachable("n1", "timed out")));

        job.launch();
        job.poll();

        assertThat(job.verify().findings()).extracting(Finding::message).containsExactly("unreachable: timed out");
    }

    @Test
    void aWholeSuiteRunsOnTheMock() {
        when(cluster.nodes()).thenReturn(Node.list("n[1-2]"));
        when(cluster.start(any(), any()))
                .thenAnswer(call -> ProcessGroup.of(
                        ProcessStatus.exited("n1", 0, "c0ffee  -\n1.50\n"),
                        ProcessStatus.exited("n2", 0, "decaf  -\n2.00\n")));
        JobSpec hash = JobSpec.builder("data", new HashJobFactory(), new HashJobFactory.Config("/data/set", "c0ffee"))
                .build();

        RunResult result = SuiteRunner.on(cluster).run(Suite.of("test", List.of(hash)));

        assertThat(result.failedNodes()).containsExactly("n2");
    }
}
