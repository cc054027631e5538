package dev.cvs.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.SuiteRunner;
import dev.cvs.testkit.FakeJob;
import dev.cvs.testkit.FakeOrchestrator;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A suite of built-in job types, tested with no cluster and no knowledge of their scripts. */
class TriageSuiteTest {
    private static final FakeJob FAST = FakeJob.ok().measure("peak_bus_bw", 320).take(Duration.ofMinutes(5));

    private final FakeOrchestrator cluster = FakeOrchestrator.of("n[1-8]")
            .job("rccl", FAST)
            .job("torchrun", FakeJob.ok())
            .job("dcgm", FakeJob.ok());

    @Test
    void goodNodesAreFitAndNeedNoDiagnosis() {
        assertThat(TriageSuite.fitNodes(cluster)).hasSize(8);
        assertThat(SuiteRunner.on(cluster).run(TriageSuite.suite()).jobs())
                .extracting(JobResult::verdict)
                .containsExactly(Verdict.PASS, Verdict.PASS, Verdict.SKIPPED);
    }

    @Test
    void aSlowNodeEndsTheRunAndIsDiagnosed() {
        cluster.job("rccl", FAST.measureOn("n3", "peak_bus_bw", 90));

        RunResult result = SuiteRunner.on(cluster).run(TriageSuite.suite());

        assertThat(result.failedNodes()).containsExactly("n3");
        assertThat(result.jobs().get(1).verdict()).isEqualTo(Verdict.SKIPPED);
        assertThat(result.jobs().get(2).nodes())
                .containsEntry("n3", Verdict.PASS)
                .containsEntry("n4", Verdict.SKIPPED);
        assertThat(result.nodesThatAre(Verdict.PASS)).as("nobody has trained").isEmpty();
    }

    @Test
    void aCrashNamesItsNodeAndLeavesTheOthersUnproven() {
        cluster.job("training", FakeJob.ok().crashOn("n5"));

        RunResult result = SuiteRunner.on(cluster).run(TriageSuite.suite());

        assertThat(result.failedNodes()).containsExactly("n5");
        assertThat(result.nodesThatAre(Verdict.ERROR)).hasSize(7);
    }
}
