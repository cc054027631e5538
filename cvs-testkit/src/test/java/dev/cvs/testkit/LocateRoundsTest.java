package dev.cvs.testkit;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Node;
import dev.cvs.internal.locate.Trial;
import dev.cvs.suite.Locate;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which groups a search runs. */
class LocateRoundsTest {
    @ParameterizedTest
    @CsvSource({"8,2,2", "9,2,2", "33,2,2", "14,3,6", "35,4,2", "5,4,15"})
    void groupsAreDisjointAndEqualAndCoverEveryNode(int count, int size, int rounds) {
        List<Trial> trials = search(count, options().groupSize(size)).trials();

        assertThat(trials).isNotEmpty().allMatch(trial -> trial.nodes().size() == size);
        assertThat(trials.stream().collect(groupingBy(Trial::round)).values())
                .hasSize(rounds)
                .allSatisfy(round -> assertThat(round)
                        .flatMap(Trial::nodes)
                        .doesNotHaveDuplicates()
                        .hasSize(count - count % size));
        assertThat(trials.stream().flatMap(trial -> trial.nodes().stream()).distinct())
                .hasSize(count);
    }

    @Test
    void partnersChange() {
        assertThat(search(64, options().rounds(5)).trials())
                .map(trial -> Set.copyOf(trial.nodes()))
                .hasSize(160)
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 7})
    void belowEightNodesEveryPairRunsOnceWithEachHead(int count) {
        assertThat(search(count, options()).trials())
                .map(Trial::nodes)
                .hasSize(count * (count - 1))
                .doesNotHaveDuplicates();
    }

    @Test
    void anExhaustiveSearchRunsEveryPairInOneRoundFewerThanThereAreNodes() {
        LocateCampaign.Searched searched = search(12, options().exhaustive(true));

        assertThat(searched.rounds()).isEqualTo(11);
        assertThat(searched.trials())
                .map(trial -> Set.copyOf(trial.nodes()))
                .hasSize(66)
                .doesNotHaveDuplicates();
    }

    @Test
    void whereGroupsFailAtRandomHardlyANodeIsBlamedAndNoClusterPasses() {
        LocateCampaign.Tally tally = LocateCampaign.run(
                LocateCampaign.nodes(64, 0),
                (cluster, nodes, random) -> {
                    cluster.fault(group -> true, SimulatedCluster.DEAD, 0.3);
                    return Set.of();
                },
                2,
                200);

        assertThat(tally.passed()).isZero();
        assertThat(tally.falseBlame()).isLessThan(20);
    }

    private static Locate.Builder options() {
        return Locate.by(SimulatedCluster.METRIC);
    }

    private static LocateCampaign.Searched search(int count, Locate.Builder options) {
        List<Node> nodes = LocateCampaign.nodes(count, 0);
        return LocateCampaign.search(nodes, SimulatedCluster.of(nodes, 1), options.build());
    }
}
