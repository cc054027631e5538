package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.State;
import dev.cvs.result.Finding;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class FakeJobTest {
    private final FakeOrchestrator cluster = FakeOrchestrator.of("n[1-3]");
    private final Suite suite = Suite.parse("""
            jobs:
              - type: command
                idle_timeout: 1m
                config: {run: bench, metrics: {name: speed, pattern: '(\\d+)', better: higher}}
                thresholds: {metric: speed, min: 10}
            """);

    @Test
    void theJobsOwnGatesJudgeItsValuesInVirtualTime() {
        cluster.job(
                        "command",
                        FakeJob.ok()
                                .measure("speed", 20)
                                .measureOn("n2", "speed", 5)
                                .take(Duration.ofMinutes(50)))
                .cutOff("n3", Duration.ofMinutes(5));

        assertThat(SuiteRunner.on(cluster).run(suite).nodes().values())
                .containsExactly(Verdict.PASS, Verdict.FAIL, Verdict.ERROR);
        assertThat(cluster.commands()).isEmpty();
    }

    @Test
    void itDoesNotPassAGateThatItDoesNotMeasureOrAfterAHang() {
        assertThat(cluster.job("command", FakeJob.ok()).runner().run(suite).verdict())
                .isEqualTo(Verdict.ERROR);
        assertThat(cluster.job("command", FakeJob.ok().measure("speed", 20).hang())
                        .runner()
                        .run(suite)
                        .jobs()
                        .get(0)
                        .findings())
                .extracting(Finding::code)
                .containsExactly(Finding.TIMEOUT);
    }

    @Test
    void aMistypedMetricOrNodeFailsTheTest() {
        assertThatThrownBy(() -> cluster.job("command", FakeJob.ok().crashOn("n9")))
                .hasMessageContaining("n9");
        assertThatThrownBy(() -> cluster.job("command", FakeJob.ok().measure("sped", 1))
                        .runner()
                        .run(suite))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("'speed'");
    }

    @Test
    void aFakeResultIsWholeAndConsistent() {
        RunResult result = FakeResult.on("n[1-3]")
                .job("health", FakeJob.ok().failOn("n3", "gpu-count", "7 GPUs"))
                .job("disk", FakeJob.ok().measure("seconds", 2))
                .build();

        assertThat(result.nodes().values()).containsExactly(Verdict.PASS, Verdict.PASS, Verdict.FAIL);
        assertThat(result.jobs().get(1).measurements()).hasSize(3);
        assertThat(RunResult.fromJson(result.toJson())).isEqualTo(result);
    }

    @Test
    void aClosedFakeRunsNothingButAClosedViewDoes() {
        cluster.reply("", FakeReply.printing("20\n")).on(List.of("n1")).close();
        assertThat(cluster.runner().run(suite).verdict()).isEqualTo(Verdict.PASS);

        cluster.close();

        assertThat(cluster.runner().run(suite).nodes().values()).containsOnly(Verdict.ERROR);
        assertThat(cluster.exec(Command.of("a"))).extracting(ExecResult::state).containsOnly(State.BROKEN);
    }
}
