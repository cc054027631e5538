package dev.cvs.cli.internal;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import com.google.common.io.Resources;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real TorchTitan and MaxText on two nodes' CPUs, from our starter files. */
@EnabledIfEnvironmentVariable(named = "CVS_REAL", matches = ".+")
@Timeout(value = 8, unit = MINUTES)
class TrainingRealTest {
    private static final List<String> NODES = List.of("lab1", "lab2");
    private static final String PACKAGES = "lib/python3.12/site-packages";
    private static final String ON_CPUS = """
            nodes: lab[1-2]
            timeout: 6m
            env: {HF_HUB_OFFLINE: 1, HF_HUB_DISABLE_TELEMETRY: 1, WANDB_MODE: disabled, OMP_NUM_THREADS: 1}
            config: {device: cpu, gpus_per_node: 1, sequence_length: 128, steps: 12, hf_token_file: null}
            """;
    private static final String ENDLESS = "config: {steps: 1000000}";

    @TempDir
    Path folder;

    @BeforeAll
    static void stageTheShimAndASharedFolder() throws IOException {
        Lab.on("lab1", "mkdir -p -m 777 /mnt/shared");
        String shim = "torchtitan/sitecustomize.py";
        Files.createDirectories(Lab.folder().resolve(shim).getParent());
        Files.write(
                Lab.folder().resolve(shim), Resources.toByteArray(Resources.getResource(TrainingRealTest.class, shim)));
    }

    @AfterEach
    void nothingIsLeftBehind() {
        assertThat(Lab.leftovers(NODES)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.2", "0.3", "0.4"})
    void torchTitanLearnsWithFsdp(String release) {
        assertLearned(run(torchTitan(release).with("config: {micro_batch_size: 2, global_batch_size: 8}")), 8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.2", "0.3", "0.4"})
    void torchTitanLearnsWithAPipeline(String release) {
        assertLearned(run(torchTitan(release).with("config: {pipeline_parallel: 2}")), 2);
    }

    @ParameterizedTest
    @CsvSource({"0.2, 1, lab2, lab1", "0.2, 2, lab1, lab2", "0.4, 1, lab1, lab2", "0.4, 2, lab2, lab1"})
    void aKilledRankOfTorchTitanIsNamed(String release, int stages, String culprit, String victim) {
        StarterSuite suite = torchTitan(release).with(ENDLESS).with("config: {pipeline_parallel: " + stages + "}");

        assertKilled(runAndKill(suite, culprit, "LOCAL_RANK=", "step: +3 "), culprit, victim);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0.2 | options: {training.stepz: 3} | options",
                "0.4 | options: {training.stepz: 3} | options",
                "0.2 | flavor: 9B | flavor",
                "0.3 | flavor: 9B | flavor",
                "0.2 | tokenizer: ./nowhere | tokenizer"
            })
    void aMistakeInTorchTitansSetUpIsAnErrorThatNamesTheKey(String release, String mistake, String key) {
        assertMistake(run(torchTitan(release).with("config: {" + mistake + "}")), key);
    }

    @Test
    void aTorchTitanThatHasNoGradientFails() {
        JobResult job =
                run(torchTitan("0.2").with("{env: {FAULT: no-gradient}, config: {micro_batch_size: 8, steps: 4}}"));

        assertThat(job.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(job.findings())
                .singleElement()
                .satisfies(fault -> assertThat(fault.code()).isEqualTo("gradient"));
    }

    @ParameterizedTest
    @CsvSource({"lab1, 2", "lab[1-2], 1"})
    void maxTextTrainsSavesAndResumes(String nodes, int devices) {
        JobResult job = run(maxText()
                .with("nodes: " + nodes)
                .with("config: {gpus_per_node: " + devices + ", checkpoint: {dir: /mnt/shared}}"));

        assertPassed(job);
        assertThat(values(job)).contains(entry("last_step", 11.0), entry("resumed_step", 12.0));
        assertThat(values(job).get("tokens_total") * values(job).get("step_time"))
                .isCloseTo(4 * 128, withinPercentage(10));
        assertThat(values(job)).containsKeys("checkpoint_save_time", "checkpoint_load_time");
    }

    @ParameterizedTest
    @CsvSource({"lab2, lab1", "lab1, lab2"})
    void aKilledRankOfMaxTextIsNamed(String culprit, String victim) {
        assertKilled(
                runAndKill(maxText().with(ENDLESS), culprit, "JAX_PROCESS_INDEX=", "completed step: 3,"),
                culprit,
                victim);
    }

    @Test
    void aMistakeInMaxTextsSetUpIsAnErrorThatNamesTheKey() {
        assertMistake(run(maxText().with("config: {options: {remat_polcy: full}}")), "options");
    }

    private static StarterSuite torchTitan(String release) {
        return new StarterSuite("torchtitan").with(ON_CPUS).with("""
                env: {PATH: '%s', PYTHONPATH: /mnt/torchtitan}
                config:
                  root: %s
                  flavor: debugmodel
                  tokenizer: ./tests/assets/tokenizer
                  options: {training.mixed_precision_param: float32}
                """.formatted(
                        RealPrograms.path(release.equals("0.2") ? "torch-2.10" : "torch-2.16"),
                        RealPrograms.folder("torchtitan-" + release).resolve(PACKAGES)));
    }

    private static StarterSuite maxText() {
        return new StarterSuite("maxtext").with(ON_CPUS).with("""
                env: {PATH: '%s', DECOUPLE_GCLOUD: 'TRUE'}
                config: {root: %s, scripts: maxtext/trainers/pre_train/train.py, model: gpt3-52k}
                """.formatted(
                RealPrograms.path("maxtext"), RealPrograms.folder("maxtext").resolve(PACKAGES)));
    }

    private JobResult run(StarterSuite suite) {
        return Cli.run(
                        "run",
                        suite.writeIn(folder),
                        "--cluster",
                        Lab.clusterFile(),
                        "--out",
                        folder.resolve("run"),
                        "--json")
                .result(folder)
                .jobs()
                .get(0);
    }

    /** Kills the node's rank, which alone has this variable, once the node has logged this step. */
    private JobResult runAndKill(StarterSuite suite, String node, String variable, String step) {
        CompletableFuture<JobResult> running = CompletableFuture.supplyAsync(() -> run(suite));
        await().atMost(5, MINUTES).until(() -> running.isDone() || hasLogged(node, step));
        Lab.on(node, "for f in $(grep -lsaz '^" + variable + "' /proc/[0-9]*/environ); do kill -9 ${f//[^0-9]}; done");
        return running.join();
    }

    private boolean hasLogged(String node, String step) throws IOException {
        for (String job : List.of("torchtitan", "maxtext")) {
            Path log = folder.resolve("run").resolve(job).resolve(node + ".log");
            if (Files.exists(log) && Files.readString(log).matches("(?s).*" + step + ".*")) {
                return true;
            }
        }
        return false;
    }

    private static void assertLearned(JobResult job, int sequences) {
        assertPassed(job);
        assertThat(values(job)).contains(entry("last_step", 12.0), entry("loss_decreased", 1.0));
        assertThat(values(job).get("tokens_total") * values(job).get("step_time"))
                .isCloseTo(sequences * 128, withinPercentage(1));
    }

    private static void assertPassed(JobResult job) {
        assertThat(job.findings()).isEmpty();
        assertThat(job.nodes().values()).containsOnly(Verdict.PASS);
    }

    private static void assertKilled(JobResult job, String culprit, String victim) {
        assertThat(job.findings())
                .singleElement()
                .satisfies(fault -> assertThat(fault.code()).isEqualTo("killed"));
        assertThat(job.nodes()).containsOnly(entry(culprit, Verdict.FAIL), entry(victim, Verdict.ERROR));
    }

    private static void assertMistake(JobResult job, String key) {
        assertThat(job.verdict()).as("%s", job.findings()).isEqualTo(Verdict.ERROR);
        assertThat(job.findings())
                .singleElement()
                .satisfies(fault -> assertThat(fault.message()).containsPattern("; check .*" + key));
    }

    private static Map<String, Double> values(JobResult job) {
        return job.measurements().stream().collect(toMap(Measurement::metric, Measurement::value));
    }
}
