package dev.cvs.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class VettingTest {
    private static final Suite SUITE = Suite.of(
            "vet",
            List.of(JobSpec.builder(
                            "probe",
                            new CommandJobFactory(),
                            CommandConfig.builder().run("probe").build())
                    .build()));

    private final FakeOrchestrator cluster = FakeOrchestrator.of("n[1-4]").reply("probe", FakeReply.ok());

    private Vetting vetting() {
        return Vetting.on(cluster).withSuite(SUITE).withRunner(runner -> runner.withClock(cluster.clock()));
    }

    @Test
    void aNodeThatCouldNotBeCheckedIsCordonedButNotDrained() {
        cluster.replyOn("n2", "probe", FakeReply.ok().exit(1)).cutOff("n3", Duration.ZERO);

        Vetting.Result result = vetting().run();

        assertThat(result.vetted()).containsExactly("n1", "n4");
        assertThat(result.cordoned()).containsExactly("n2", "n3");
        assertThat(result.faults()).containsOnlyKeys("n2");
        assertThat(result.verdict()).isEqualTo(Verdict.FAIL);
    }

    @Test
    void enoughVettedNodesPassAndTooFewWithoutAFaultCannotTell() {
        cluster.cutOff("n3", Duration.ZERO);

        assertThat(vetting().withRequired(3).run().verdict()).isEqualTo(Verdict.PASS);
        Vetting.Result all = vetting().run();
        assertThat(all.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(vetting().drain(all)).isEmpty();
    }

    @Test
    void anInterruptedRunDrainsNobody() {
        RunResult failed = vetting()
                .withRunner(runner ->
                        cluster.replyOn("n2", "probe", FakeReply.ok().exit(1)).runner())
                .run()
                .run();

        assertThat(failed.failedNodes()).containsExactly("n2");
        assertThat(new Vetting.Result(
                                RunResult.builder().from(failed).complete(false).build(), 4)
                        .faults())
                .isEmpty();
    }

    @Test
    void aNumberThatDecidesNothingIsRefused() {
        assertThatThrownBy(() -> vetting().withRequired(0)).isInstanceOf(ConfigException.class);
        assertThatThrownBy(() -> vetting().withRequired(5)).hasMessageContaining("which is 4");
    }
}
