package dev.cvs.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The example's job type with the real Trainer, on two nodes' CPUs. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class TrainerLabTest {
    @Test
    void aSoundRunPasses() throws IOException {
        JobResult job = train("steps: 20, falling_loss: true, args: --learning_rate=1e-3");

        assertThat(job.findings()).isEmpty();
        assertThat(job.nodes().values()).containsExactly(Verdict.PASS, Verdict.PASS);
        assertThat(job.measurements())
                .extracting(Measurement::metric, Measurement::value)
                .contains(tuple("last_step", 20.0));
    }

    @Test
    void aNanStopsARunThatWouldNotEnd() throws IOException {
        JobResult job = train("steps: 100000000, args: --learning_rate=1e30");

        assertThat(job.findings()).extracting(Finding::code).containsExactly("not-finite");
    }

    private static JobResult train(String keys) throws IOException {
        Path lab = Path.of(System.getenv("CVS_LAB"));
        Files.copy(
                Docs.ROOT.resolve("examples/trainer/train.py"),
                lab.resolve("trainer.py"),
                StandardCopyOption.REPLACE_EXISTING);
        Suite suite = Suite.parse(
                """
                jobs:
                  - type: hf-trainer
                    nodes: lab[1-2]
                    timeout: 150s
                    env: {PATH: "%s:$PATH"}
                    config: {script: /mnt/trainer.py, device: cpu, gpus_per_node: 1, %s}
                """.formatted(Path.of(System.getenv("CVS_LAB_PYTHON")).getParent(), keys));
        try (Orchestrator cluster = Orchestrator.open(Cluster.read(lab.resolve("cluster.yaml")))) {
            return SuiteRunner.on(cluster).run(suite).jobs().get(0);
        }
    }
}
