package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The promised rates, over 1,000 seeded trials each. The largest cluster takes longest, and so runs with the lab's tier. */
@Execution(ExecutionMode.CONCURRENT)
class LocateCampaignTest {
    static List<Integer> sizes() {
        return System.getenv("CVS_LAB") == null ? List.of(16, 255) : List.of(16, 255, 1024);
    }

    @ParameterizedTest
    @MethodSource("sizes")
    void namesExactlyTheSlowAndDeadNodesInThreeRounds(int size) {
        LocateCampaign.Tally tally = run(size, LocateCampaign.slowed(0.2, SimulatedCluster.DEAD));

        assertThat(tally.exactInThreeRounds()).isGreaterThanOrEqualTo(990);
        assertThat(tally.passed()).isZero();
    }

    @ParameterizedTest
    @MethodSource("sizes")
    void clearsAHealthyClusterInTwoRounds(int size) {
        LocateCampaign.Tally tally = run(size, LocateCampaign.healthy());

        assertThat(tally.twoRounds()).isGreaterThanOrEqualTo(900);
        assertThat(tally.falseBlame()).isLessThan(10);
        assertThat(tally.passed()).isGreaterThanOrEqualTo(990);
    }

    private static LocateCampaign.Tally run(int size, LocateCampaign.Scenario scenario) {
        return LocateCampaign.run(LocateCampaign.nodes(size, 0), scenario, 2, LocateCampaign.TRIALS);
    }
}
