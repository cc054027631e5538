package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Node;
import dev.cvs.suite.Locate;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeded searches with 3% noise, in groups so large that a round has few of them, or most hold the bad node. */
class LocateGroupSizeTest {
    private static final int TRIALS = 20;

    @ParameterizedTest
    @CsvSource({"4, 3", "5, 4", "6, 3", "8, 4", "9, 8", "16, 4", "16, 8", "32, 8", "32, 4", "64, 8"})
    void aSlowOrDeadNodeIsNamedAndNoOtherIs(int count, int groupSize) {
        List<Node> nodes = LocateCampaign.nodes(count, 0);
        Locate options = Locate.by(SimulatedCluster.METRIC).groupSize(groupSize).build();
        Random random = new Random(count);
        for (int trial = 0; trial < TRIALS; trial++) {
            SimulatedCluster cluster =
                    SimulatedCluster.of(nodes, random.nextLong()).noise(0.03);
            assertThat(LocateCampaign.search(nodes, cluster, options).found().culprits())
                    .isEmpty();

            String bad = nodes.get(random.nextInt(count)).name();
            cluster.slow(bad, trial % 2 == 0 ? 0.3 : SimulatedCluster.DEAD);
            assertThat(LocateCampaign.search(nodes, cluster, options).found().culprits())
                    .as("trial %d", trial)
                    .containsExactly(bad);
        }
    }
}
