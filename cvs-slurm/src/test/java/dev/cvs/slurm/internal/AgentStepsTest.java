package dev.cvs.slurm.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Resources;
import dev.cvs.ConfigException;
import dev.cvs.backend.Transport;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.State;
import dev.cvs.slurm.internal.shared.Allocation;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The back end and its real agents, over a stand-in for srun. */
class AgentStepsTest {
    @TempDir
    Path state;

    @Test
    void manyNodesShareFewStepsHoweverMuchIsAsked() throws IOException {
        try (Orchestrator cluster = open("n[1-34]", Duration.ofMinutes(1))) {
            for (int round = 0; round < 2; round++) {
                assertThat(cluster.exec(Command.probe("printf %s $SLURMD_NODENAME")))
                        .hasSize(34)
                        .allMatch(result -> result.stdout().equals(result.node()));
            }
        }
        assertThat(steps()).containsExactlyInAnyOrder("n[1-32]", "n[33-34]");
    }

    @Test
    void aCommandIsNotTakenForATaskOfTheStep() throws IOException {
        try (Orchestrator cluster = open("n1", Duration.ofMinutes(1))) {
            String script = "echo \"${SLURM_NTASKS-none} $SLURM_JOB_NODELIST\"";

            assertThat(cluster.exec(Command.of(script)).get(0).stdout()).isEqualTo("none n1\n");
        }
    }

    @Test
    void aNodeThatFailsTheStepCostsOnlyItsOwnResultAndIsNotTriedAtEveryCall() throws IOException {
        Files.createFile(state.resolve("n2.dead"));
        try (Orchestrator cluster = open("n[1-3]", Duration.ofMinutes(1))) {
            List<ExecResult> results = cluster.exec(Command.of("true"));
            for (int call = 0; call < 20; call++) {
                cluster.on(List.of("n2")).exec(Command.probe("true"));
            }

            assertThat(results)
                    .extracting(ExecResult::state)
                    .containsExactly(State.EXITED, State.UNREACHABLE, State.EXITED);
            assertThat(results.get(1).problem().orElseThrow()).contains("Task launch failed on node n2");
        }
        assertThat(steps()).filteredOn("n2"::equals).hasSizeLessThan(20);
    }

    @Test
    void aNodeThatStopsReadingDoesNotCostTheOthersTheirUpload() throws IOException {
        byte[] content = new byte[1 << 20];
        new Random(1).nextBytes(content);
        Path source = Files.write(state.resolve("payload"), content);
        List<Node> nodes = Node.list("n[1-2]");
        try (Transport transport = new SlurmTransport(srun("n[1-2]", Duration.ofSeconds(1)), nodes, false)) {
            transport.connect(nodes.get(0));
            Files.createFile(state.resolve("n2.dead"));
            freeze("n2");

            transport.put(nodes.get(0), Map.of(state.resolve("copy").toString(), source));

            assertThat(state.resolve("copy")).hasBinaryContent(content);
            assertThatThrownBy(() -> transport.connect(nodes.get(1))).hasMessageContaining("n2");
        }
    }

    @Test
    void aFileThatCannotBeWrittenIsNotALostNode() throws IOException {
        Path source = Files.writeString(state.resolve("payload"), "x");
        Node node = Node.named("n1");
        try (Transport transport = new SlurmTransport(srun("n1", Duration.ofMinutes(1)), List.of(node), false)) {
            assertThatThrownBy(() -> transport.put(node, Map.of(state + "/absent/copy", source)))
                    .isInstanceOf(FileSystemException.class)
                    .hasMessageContaining("absent/copy");
            assertThatThrownBy(() -> transport.get(node, Map.of(state + "/absent/copy", state.resolve("back"))))
                    .isInstanceOf(FileSystemException.class);
        }
    }

    @Test
    void theBackEndRefusesToWorkOutsideItsAllocationOrOncePerTask() {
        Map<String, String> env = Map.of("SLURM_JOB_ID", "7", "SLURM_JOB_NODELIST", "n[1-2]");
        Cluster cluster = Cluster.builder().nodes(Node.list("n[2-4]")).build();
        Map<String, String> secondTask = new HashMap<>(env);
        secondTask.putAll(Map.of("SLURM_STEP_ID", "0", "SLURM_PROCID", "1"));

        assertThat(new SlurmProvider(Map.of()).currentCluster()).isEmpty();
        assertThat(new SlurmProvider(env).currentCluster().orElseThrow().nodes())
                .isEqualTo(Node.list("n[1-2]"));
        Map.of(
                        Map.<String, String>of(),
                        "inside an allocation",
                        env,
                        "job 7 has n[1-2], not n[3-4]",
                        secondTask,
                        "leave srun out")
                .forEach((variables, message) -> assertThatThrownBy(() -> new SlurmProvider(variables).open(cluster))
                        .isInstanceOf(ConfigException.class)
                        .hasMessageContaining(message));
    }

    /** The agent and its heartbeat; closing the transport kills them. */
    private void freeze(String node) throws IOException {
        for (String pid : Files.readAllLines(state.resolve(node + ".tasks"))) {
            Process kill = new ProcessBuilder(
                            "bash",
                            "-c",
                            "kill -STOP " + pid + " "
                                    + ProcessHandle.of(Long.parseLong(pid)).stream()
                                            .flatMap(ProcessHandle::children)
                                            .map(child -> Long.toString(child.pid()))
                                            .collect(joining(" ")))
                    .start();
            kill.onExit().join();
        }
    }

    private List<String> steps() throws IOException {
        return Files.readAllLines(state.resolve("steps"));
    }

    private Orchestrator open(String nodes, Duration patience) throws IOException {
        Cluster cluster = Cluster.builder().nodes(Node.list(nodes)).build();
        return Transport.orchestrate(cluster, new SlurmTransport(srun(nodes, patience), cluster.nodes(), false));
    }

    private Srun srun(String nodes, Duration patience) throws IOException {
        Path program =
                Files.write(state.resolve("srun"), Resources.toByteArray(Resources.getResource(getClass(), "srun.sh")));
        assertThat(program.toFile().setExecutable(true)).isTrue();
        Map<String, String> env = Map.of(
                "PATH",
                state + ":" + System.getenv("PATH"),
                "STATE",
                state.toString(),
                "SLURM_JOB_ID",
                "7",
                "SLURM_JOB_NODELIST",
                nodes,
                "SLURM_NTASKS",
                "64");
        return new Srun(Allocation.from(env).orElseThrow(), env, patience);
    }
}
