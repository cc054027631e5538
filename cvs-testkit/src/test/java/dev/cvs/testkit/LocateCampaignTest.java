package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The promised rates, over 1,000 seeded trials each. Larger clusters take long, and are left to {@link LocateCampaign}. */
@Execution(ExecutionMode.CONCURRENT)
class LocateCampaignTest {
    static List<Integer> sizes() {
        return List.of(16, 128);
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
    void clearsAHealthyClusterInAFewRounds(int size) {
        LocateCampaign.Tally tally = run(size, LocateCampaign.healthy());

        assertThat(tally.rounds()).isLessThan(5 * LocateCampaign.TRIALS);
        assertThat(tally.falseBlame()).isLessThan(5);
        assertThat(tally.passed()).isGreaterThanOrEqualTo(990);
    }

    @ParameterizedTest
    @CsvSource({"10, 990", "5, 900"})
    void findsTheSlowdownThatItWasAskedTo(int percent, int least) {
        LocateCampaign.Tally tally = LocateCampaign.run(
                LocateCampaign.nodes(16, 0),
                LocateCampaign.slowed(percent / 100.0),
                LocateCampaign.finding(percent),
                LocateCampaign.Weather.CALM,
                LocateCampaign.TRIALS);

        assertThat(tally.exact()).isGreaterThanOrEqualTo(least);
    }

    @ParameterizedTest
    @EnumSource(LocateCampaign.Weather.class)
    void hardlyEverBlamesAnInnocentNode(LocateCampaign.Weather weather) {
        LocateCampaign.Tally tally = LocateCampaign.run(
                LocateCampaign.nodes(16, 0),
                LocateCampaign.healthy(),
                LocateCampaign.finding(10),
                weather,
                LocateCampaign.TRIALS);

        assertThat(tally.falseBlame()).isLessThan(5);
    }

    private static LocateCampaign.Tally run(int size, LocateCampaign.Scenario scenario) {
        return LocateCampaign.run(LocateCampaign.nodes(size, 0), scenario, 2, LocateCampaign.TRIALS);
    }
}
