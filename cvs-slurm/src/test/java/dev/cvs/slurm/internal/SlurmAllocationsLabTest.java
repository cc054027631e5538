package dev.cvs.slurm.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Ranks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways in which people ask for nodes and GPUs, on real Slurm. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class SlurmAllocationsLabTest {
    private static final Command COUNT_GPUS = Command.of("IFS=,; set -- $CUDA_VISIBLE_DEVICES; printf $#");

    @TempDir
    Path bin;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -N3 --gpus=24                                                   | 8 8 8
            -N2 --gpus=10                                                   | 8 2
            -N3 --ntasks-per-node=4 --gpus-per-task=1                       | 4 4 4
            -N2 --gpus-per-node=3                                           | 3 3
            -N2 --gpus-per-node=1 --exclusive                               | 8 8
            -N1 -w lab1 --gpus-per-node=2 : -N2 -w lab[2-3] --gpus-per-node=4 | 2 4 4
            """)
    void everyNodeShowsTheJobsGpusAndRanksRunOnAnyNodesInAnyOrder(String request, String gpus) throws IOException {
        try (LabAllocation allocation = new LabAllocation(bin, request)) {
            SlurmProvider provider = new SlurmProvider(allocation.env);
            try (Orchestrator cluster = provider.open(provider.currentCluster().orElseThrow())) {
                assertThat(cluster.exec(COUNT_GPUS).stream().map(ExecResult::stdout))
                        .containsExactly(gpus.split(" ", -1));

                List<String> backwards = Lists.reverse(Node.names(cluster.nodes()));
                for (List<String> nodes : List.of(backwards, backwards.subList(0, 1))) {
                    ProcessGroup ranks = cluster.on(nodes)
                            .forJob("ranks" + nodes.size(), Map.of())
                            .startRanks("ranks", Ranks.of(2, Command.of("echo $CVS_NODE $HOSTNAME")));

                    assertThat(SlurmBackEndLabTest.linesToEnd(ranks).get(nodes.get(0)))
                            .filteredOn(line -> !line.startsWith("srun: "))
                            .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                            nodes.stream()
                                                    .flatMap(node -> Stream.of(node + " " + node, node + " " + node)),
                                            Stream.of("exited with 0"))
                                    .toList());
                }
            }
        }
    }

    @Test
    void workGoesOnAndStartsWhileTheControllerRestarts() throws IOException {
        try (LabAllocation allocation = new LabAllocation(bin);
                Orchestrator cluster = allocation.open(LabAllocation.NODES)) {
            Orchestrator job = cluster.forJob("restart", Map.of());
            ProcessGroup before = job.start("before", Command.of("until [ -e go ]; do sleep 0.1; done"));
            LabAllocation.onHead("pid=$(</run/slurmctld.pid); kill $pid; tail -s 0.1 --pid=$pid -f /dev/null;"
                    + " setsid -f bash -c 'sleep 15; slurmctld' </dev/null &>/dev/null");

            assertThat(before.poll()).noneMatch(ProcessStatus::ended);
            ProcessGroup during = job.start("during", Command.of("touch go"));

            for (ProcessGroup group : List.of(during, before)) {
                assertThat(SlurmBackEndLabTest.linesToEnd(group).values())
                        .hasSize(4)
                        .containsOnly(List.of("exited with 0"));
            }
        }
    }
}
