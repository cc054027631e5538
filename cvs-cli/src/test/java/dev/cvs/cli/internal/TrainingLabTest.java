package dev.cvs.cli.internal;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.io.Resources;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The {@code megatron} job type over SSH, with real PyTorch on two nodes' CPUs. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class TrainingLabTest {
    private static final String MODEL =
            "model: llama3, model_size: 8, device: cpu, gpus_per_node: 1, micro_batch_size: 64";
    /** So many that a run which is not stopped would meet its timeout instead. */
    private static final String ENDLESS = "steps: 100000000";

    @TempDir
    Path folder;

    @BeforeEach
    void stageTheModel() throws IOException {
        Path root = Lab.folder().resolve("megatron");
        Files.createDirectories(root.resolve("examples/llama"));
        for (String file : List.of("examples/llama/train_llama3.sh", "pretrain.py")) {
            String name = "megatron/" + Path.of(file).getFileName();
            Files.write(root.resolve(file), Resources.toByteArray(Resources.getResource(getClass(), name)));
        }
    }

    @AfterEach
    void nothingIsLeftBehind() {
        assertThat(Lab.leftovers()).isEmpty();
    }

    @Test
    void aSoundRunPasses() {
        JobResult job = train("none", 0, "steps: 60, falling_loss: true, target_loss: 0.5", "");

        assertThat(job.findings()).isEmpty();
        assertThat(job.nodes()).containsExactly(entry("lab1", Verdict.PASS), entry("lab2", Verdict.PASS));
        assertThat(job.measurements())
                .extracting(Measurement::metric, Measurement::value)
                .contains(tuple("last_step", 60.0));
        assertThat(job.series())
                .filteredOn(series -> series.name().equals("loss"))
                .singleElement()
                .satisfies(loss -> assertThat(loss.y()).hasSize(60));
    }

    @Test
    void aNanStopsTheRunAndBlamesNobody() {
        JobResult job = train("nan", 0, ENDLESS, "");

        assertThat(job.findings()).extracting(Finding::code).containsOnly("not-finite");
        assertThat(job.findings().get(0).message()).matches("grad norm is nan at step 5(;.*)?");
        assertThat(job.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @ParameterizedTest
    @CsvSource({"kill, 1, killed, lab2, lab1", "kill, 0, killed, lab1, lab2", "raise, 1, crash, lab2, lab1"})
    void aRankThatDiesIsNamedAndItsVictimIsNot(String fault, int rank, String code, String culprit, String victim) {
        JobResult job = train(fault, rank, ENDLESS, "");

        assertThat(job.findings()).singleElement().satisfies(finding -> {
            assertThat(finding.code()).isEqualTo(code);
            assertThat(finding.labels()).containsEntry("rank", Integer.toString(rank));
        });
        assertThat(job.nodes()).containsOnly(entry(culprit, Verdict.FAIL), entry(victim, Verdict.ERROR));
    }

    @Test
    void aHungRankMeetsTheStepTimeoutAndNobodyIsBlamedWithoutEvidence() {
        JobResult job = train("hang", 0, ENDLESS + ", step_timeout: 3s", "");

        assertThat(job.findings())
                .singleElement()
                .satisfies(finding -> assertThat(finding.message()).contains("(step_timeout)", "the last step was 4"));
        assertThat(job.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(job.nodes().values()).containsOnly(Verdict.ERROR);
    }

    @Test
    void aCheckpointFolderThatTheNodesDoNotShareIsRefusedAndRemoved() {
        Path suite = Cli.file(folder, "suite.yaml", """
                jobs:
                  - type: maxtext
                    nodes: lab[1-2]
                    config: {model: m, device: cpu, root: /mnt/megatron, scripts: pretrain.py, checkpoint: {dir: /tmp/unshared}}
                """);

        Cli run = Cli.run("run", suite, "--cluster", Lab.clusterFile(), "--out", folder.resolve("run"));

        assertThat(run.exitCode()).isEqualTo(ExitCode.ERROR);
        assertThat(run.out()).contains("ERROR lab2: checkpoint.dir /tmp/unshared is not shared with the head node");
        assertThat(Lab.on("lab1", "rmdir /tmp/unshared")).isEmpty();
    }

    @Test
    void inAContainerTheScriptsTheTokenAndTheHomeFolderComeFromTheHost() {
        Cli.file(Lab.folder().resolve("megatron"), "token", "hf_secret\n");
        Cli.file(Lab.folder().resolve("megatron"), "inside.sh", """
                [ -e /in-image ] && [ "$HF_TOKEN" = hf_secret ] && [ "$DATA_CACHE_PATH" != "$HOME/.cache/cvs" ] || exit 1
                echo "token $HF_TOKEN"
                for step in 1 2 3; do echo " iteration $step/3 | lm loss: 1.0 |"; done
                """);

        JobResult job = train(
                "none",
                0,
                "steps: 3, root: /model, script: inside.sh, hf_token_file: /mnt/megatron/token",
                "container: {archive: /mnt/images/lab.tar.gz, volumes: ['/mnt/megatron:/model:ro']}");

        assertThat(job.verdict()).as("%s", job.findings()).isEqualTo(Verdict.PASS);
        assertThat(folder.resolve("run/train/lab2.log"))
                .content()
                .contains("token ***")
                .doesNotContain("hf_secret");
    }

    private JobResult train(String fault, int rank, String config, String jobKey) {
        String python = requireNonNull(
                System.getenv("CVS_LAB_PYTHON"),
                "CVS_LAB_PYTHON must name a Python with PyTorch that the nodes can see");
        Path suite = Cli.file(folder, "suite.yaml", """
                jobs:
                  - name: train
                    type: megatron
                    nodes: lab[1-2]
                    timeout: 3m
                    env: {PYTHON: %s, FAULT: %s, FAULT_RANK: %d}
                    config: {%s, %s}
                    %s
                """.formatted(
                        python,
                        fault,
                        rank,
                        MODEL,
                        config.contains("root:") ? config : "root: /mnt/megatron, " + config,
                        jobKey));
        return Cli.run("run", suite, "--cluster", Lab.clusterFile(), "--out", folder.resolve("run"), "--json")
                .result(folder)
                .jobs()
                .get(0);
    }
}
