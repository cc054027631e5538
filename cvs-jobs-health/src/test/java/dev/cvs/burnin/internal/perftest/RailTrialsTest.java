package dev.cvs.burnin.internal.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.Percent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RailTrialsTest {
    @Test
    void aPairFarBehindThatWasNeverRunAgainIsAnError() {
        RailTrials rail = new RailTrials(List.of("a", "b", "c"), Percent.parse("5%"), node -> Map.of());
        for (String pair : List.of("ab", "bc", "ca", "ac", "cb", "ba")) {
            double speed = pair.equals("ab") ? 39 : 390;
            rail.add(new RailTrials.Trial(
                    new NodePair(pair.substring(0, 1), pair.substring(1)),
                    speed,
                    List.of(PerftestReader.BANDWIDTH.measured(speed)),
                    Optional.empty()));
        }
        Outcome.Builder outcome = Outcome.builder();

        rail.judge(outcome, false);

        assertThat(outcome.build().findings()).extracting(Finding::code).containsExactly("bad-pair", "bad-pair");
    }
}
