package dev.cvs.training;

import static dev.cvs.training.Logs.assertPassed;
import static dev.cvs.training.Logs.fault;
import static dev.cvs.training.Logs.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.google.common.base.Splitter;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every launch recipe, run by real shells against a stand-in that records its arguments and environment. */
@Execution(ExecutionMode.CONCURRENT)
class RecipeTest {
    private static final String LLAMA = "examples/llama/train_llama3.sh";
    private static final String MEGATRON = "type: megatron, config: {ROOT, model: llama3, model_size: 8%s}";
    private static final String MAXTEXT_SCRIPT = "src/MaxText/train.py";
    private static final String TITAN_WITHOUT_TOML = "torchtitan/config/configs.py";

    private StandIns nodes;

    @BeforeEach
    void setUp(@TempDir Path home) {
        nodes = new StandIns(home);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "llama3 | mxfp4 | llama/train_llama3.sh | MBS=2 BS=32 TOTAL_ITERS=4 TP=2 PP=4 SEQ_LENGTH=512 TE_FP4=1 TE_FP4_RECIPE=mxfp4 TOKENIZER_MODEL=org/name",
                "llama2 | bf16 | llama/train_llama2.sh | MBS=2 BS=32 TOTAL_ITERS=4 TE_FP8=0 TE_FP4=0",
                "mixtral | bf16 | mixtral/train_mixtral_moe.sh | GBS=32 TRAIN_ITERS=4 TP_SIZE=2 PP_SIZE=4 SEQLEN=512 PR=bf16 AC=full TOKENIZER_MODEL=~/.cache/cvs/tokenizers/org/name/tokenizer.model",
                "qwen2 | fp8 | qwen2/train_qwen2.sh | MBS=2 BS=32 TOTAL_ITERS=4 TE_FP8=1 RECOMPUTE_ACTIVATIONS=full",
                "qwen3 | fp8 | qwen3/train_qwen3.sh | MICRO_BATCH_SIZE=2 GLOBAL_BATCH_SIZE=32 TRAIN_ITERS=4 PR=fp8 SEQ_LEN=512 MAX_POSITION_EMBEDDINGS=512 HF_MODEL_CKPT=org/name"
            })
    void megatronGivesEachScriptItsOwnVariables(String model, String precision, String script, String variables) {
        JobResult job = nodes.install("examples/" + script)
                .run("type: megatron, env: {MOCK_DATA: 0}, config: {ROOT, model: " + model + ", precision: " + precision
                        + ", model_size: 8, tokenizer: org/name, steps: 4, micro_batch_size: 2, global_batch_size: 32, sequence_length: 512,"
                        + " tensor_parallel: 2, pipeline_parallel: 4, recompute: true}");

        assertPassed(job);
        assertThat(nodes.saw("n2", "environment").lines())
                .containsAll(Splitter.on(' ').split(variables))
                .contains(
                        "NNODES=2",
                        "NODE_RANK=1",
                        "MASTER_ADDR=localhost",
                        "NCCL_SOCKET_IFNAME==lo",
                        "GLOO_SOCKET_IFNAME=lo",
                        "MODEL_SIZE=8",
                        "RECOMPUTE=1",
                        "FSDP=0",
                        "MOCK_DATA=0",
                        "DATA_CACHE_PATH=~/.cache/cvs",
                        "PWD=" + StandIns.ROOT)
                .contains(nodes.saw("n1", "environment")
                        .lines()
                        .filter(line -> line.matches("MASTER_PORT=2\\d{4}"))
                        .findAny()
                        .orElseThrow());
    }

    @ParameterizedTest
    @CsvSource({"IB, PASS,", "Socket, ERROR, tcp-fallback", "'', PASS, no-transport"})
    void betweenNodesWithRdmaTheLibraryIsMadeToNameItsNetwork(String network, Verdict verdict, String code) {
        Logs.write(nodes.home.resolve("sys/class/infiniband/mlx5_0/ports/1/state"), "4: ACTIVE\n");

        JobResult job = nodes.install(LLAMA).run("env: {NETWORK: '" + network + "'}, " + MEGATRON.formatted(""));

        assertThat(job.verdict()).isEqualTo(verdict);
        assertThat(job.findings())
                .extracting(Finding::code)
                .filteredOn(found -> !found.equals("not-measured"))
                .isEqualTo(Stream.ofNullable(code).toList());
    }

    @Test
    void deepSeeksScriptTakesItsLengthUnderOtherNames() {
        assertPassed(nodes.withNodes(1)
                .install("examples/deepseek_v2/train_deepseekv2.sh")
                .run("type: megatron, config: {ROOT, model: deepseek-v2, model_size: 16B, precision: fp8, steps: 4}"));
        assertThat(nodes.saw("n1", "environment").lines())
                .contains("GBS=8", "TRAIN_ITERS=4", "PR=fp8", "SEQ_LEN=8192", "PAD_LEN=8192");
    }

    @Test
    void theGpusAreCountedAndAGivenInterfaceIsKept() {
        nodes.program("amd-smi", "#!/usr/bin/env bash\nprintf 'GPU: %s\\n' 0 1 2 3\n");

        assertPassed(nodes.install(LLAMA).run(MEGATRON.formatted("") + ", env: {NCCL_SOCKET_IFNAME: ib}"));
        assertThat(nodes.saw("n2", "environment").lines())
                .contains("GPUS_PER_NODE=4", "BS=8", "NCCL_SOCKET_IFNAME=ib", "GLOO_SOCKET_IFNAME=lo");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "megatron | --micro_batch_size 2 --global_batch_size 32 --train_iters 4 --log_interval 1 --stderr_sink_level DEBUG",
                "torchtitan | --training.local_batch_size 2 --training.global_batch_size 32 --training.steps 4 --metrics.log_freq 1 --data_path ~/.cache/cvs/primus --training.mock_data true",
                "maxtext | --per_device_batch_size 2 --steps 4"
            })
    void primusTakesItsBackEndsOverridesAndFormat(String backend, String overrides) {
        String experiment = "examples/" + backend + "/configs/MI300X/llama3.1_8B-"
                + (backend.equals("maxtext") ? "nanoo_fp8" : "FP8") + "-pretrain.yaml";

        JobResult job = nodes.install("runner/primus-cli", experiment)
                .run(
                        "type: primus, config: {ROOT, backend: " + backend
                                + ", model: llama3.1_8B, gpu_arch: mi325x, precision: fp8, steps: 4, micro_batch_size: 2, global_batch_size: 32, extra_args: [--lr, 1e-4]}");

        assertPassed(job);
        assertThat(job.findings())
                .extracting(Finding::code)
                .contains("fallback")
                .isSubsetOf("fallback", "not-measured");
        assertThat(nodes.saw("n2", "arguments"))
                .matches("direct --log_file /\\S+/primus.log -- .*\n")
                .endsWith("-- train pretrain --config " + experiment + " " + overrides + " --lr 1e-4\n");
        assertThat(nodes.saw("n2", "environment").lines())
                .contains(
                        "NNODES=2",
                        "NODE_RANK=1",
                        "GPUS_PER_NODE=8",
                        "NVTE_CK_IS_V3_ATOMIC_FP32=1",
                        "LOCAL_RANKS=--local-ranks-filter=0,1,2,3,4,5,6,7");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "2 | '' | DEBUG",
                "3 | '' | DEBUG --global_batch_size 144",
                "3 | , micro_batch_size: 8 | DEBUG --global_batch_size 192",
                "2 | , sequence_length: 16384 | DEBUG --max_position_embeddings 16384"
            })
    void aPrimusExampleIsFittedToTheNodesAndTheSequence(int count, String keys, String lastArguments) {
        JobResult job = nodes.withNodes(count)
                .install("runner/primus-cli")
                .write("examples/megatron/configs/MI300X/m-pretrain.yaml", """
                        overrides:
                          micro_batch_size: 2
                          global_batch_size: ${GLOBAL:128} # all GPUs together
                          max_position_embeddings: 8192
                        """)
                .run("type: primus, config: {ROOT, backend: megatron, model: m, gpu_arch: MI300X" + keys + "}");

        assertPassed(job);
        assertThat(nodes.saw("n1", "arguments")).endsWith(lastArguments + "\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{} | examples/maxtext/configs/MI300X/m-pretrain.yaml trains in FP8; check precision",
                "{PATH: '/nowhere:/usr/bin:/bin'} | rocm-smi is not on the path"
            })
    void primusIsNotLaunchedToRunSomethingElseOrToExitInSilence(String env, String message) {
        JobResult job = nodes.withNodes(1)
                .install("runner/primus-cli")
                .write("examples/maxtext/configs/MI300X/m-pretrain.yaml", "  quantization: \"nanoo_fp8\"\n")
                .run("type: primus, env: " + env
                        + ", config: {ROOT, backend: maxtext, model: m, gpu_arch: MI300X, precision: bf16}");

        assertThat(job.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(fault(job).message()).startsWith(message);
    }

    @Test
    void primusSavesWhereWeLookEvenIfTheExperimentNamesItsOwnWorkspace() {
        JobResult job = nodes.install("runner/primus-cli")
                .write("e.yaml", "workspace: ./output\nmodules: {}\n")
                .run(
                        "type: primus, config: {ROOT, backend: megatron, experiment: e.yaml, steps: 5, checkpoint: {dir: ~/saved}}");

        assertPassed(job);
        assertThat(nodes.saw("n1", "arguments")).contains("--disable_last_saving false");
        assertThat(nodes.saw("n1", "file"))
                .contains("workspace: ${PRIMUS_WORKSPACE}\n", "modules: {}\n")
                .doesNotContain("./output");
    }

    @Test
    void torchTitanGetsAJobFileThatLogsEveryStepAndReallyEnablesFloat8() {
        JobResult job = nodes.install("torchtitan/train.py")
                .run(
                        "type: torchtitan, config: {ROOT, model: llama3, flavor: 8B, tokenizer: org/name,"
                                + " precision: fp8, steps: 25, tensor_parallel: 2, master_port: 1234, startup_timeout: 5m, options: {optimizer.lr: 1e-5, compile.enable: True}}");

        assertPassed(job);
        assertThat(values(job)).containsEntry("last_step", 25.0);
        assertThat(nodes.saw("n2", "arguments"))
                .startsWith(
                        "--nnodes 2 --node_rank 1 --nproc_per_node 8 --master_addr localhost --master_port 1234 --log_dir /")
                .contains(" --role rank --tee 3 --module torchtitan.train --job.config_file /")
                .endsWith("--model.hf_assets_path ~/.cache/cvs/tokenizers/org/name\n");
        assertThat(nodes.saw("any", "fetched")).isEqualTo("org/name\n");
        assertThat(nodes.saw("n2", "file"))
                .contains(
                        "[model]\nname = \"llama3\"\nflavor = \"8B\"\nconverters = [\"quantize.linear.float8\"]\n",
                        "[metrics]\nlog_freq = 1\n",
                        "[optimizer]\nlr = 1e-5\n",
                        "[compile]\nenable = true\n",
                        "tensor_parallel_degree = 2\n",
                        "init_timeout_seconds = 300\n");
        assertThat(nodes.saw("n2", "environment").lines())
                .contains("HSA_FORCE_FINE_GRAIN_PCIE=1")
                .anyMatch(line -> line.startsWith("PYTHONPATH=" + StandIns.ROOT));
    }

    @Test
    void torchTitanOverridesAGivenFile() {
        assertPassed(
                nodes.install("torchtitan/train.py", "own.toml")
                        .run(
                                "type: torchtitan, config: {ROOT, steps: 3, options: {compile.enable: false}, config_file: own.toml}"));
        assertThat(nodes.saw("n1", "arguments"))
                .contains("--job.config_file own.toml")
                .endsWith("--training.steps=3 --metrics.log_freq=1 --compile.no_enable\n");
    }

    @ParameterizedTest
    @CsvSource({"config_name: small", "flavor: 8B"})
    void aTorchTitanWithoutTomlGetsTheSameSettingsThroughAFunction(String choice) {
        assertPassed(nodes.install(TITAN_WITHOUT_TOML)
                .run("type: torchtitan, config: {ROOT, steps: 3, model: qwen3, tokenizer: ./t, " + choice + "}"));
        assertThat(nodes.saw("n1", "arguments")).endsWith("--module torchtitan_job --config config\n");
        assertThat(nodes.saw("n1", "file").replace("\"", "").lines()).contains(choice, "training.steps: 3");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "torchtitan/train.py | model: qwen3, config_name: small | not config_name",
                TITAN_WITHOUT_TOML + " | config_file: own.toml | not config_file",
                TITAN_WITHOUT_TOML + " | model: qwen3, flavor: 8B, tokenizer: ./t, precision: fp8 | precision fp8 needs"
            })
    void aKeyOfAnotherGenerationOfTorchTitanIsRefused(String file, String keys, String message) {
        JobResult job =
                nodes.withNodes(1).install(file, "own.toml").run("type: torchtitan, config: {ROOT, " + keys + "}");

        assertThat(job.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(fault(job).message()).contains(message);
    }

    @Test
    void maxTextGetsAGeneratedFileAndTheFirstScriptThatExists() {
        JobResult job = nodes.install(MAXTEXT_SCRIPT)
                .run(
                        "type: maxtext, config: {ROOT, model: llama3.1-8b, precision: fp8, gpu_arch: mi300x, steps: 4,"
                                + " global_batch_size: 48, tokenizer_path: \"~/o'k\", tokenizer_repo: org/name, options: {profiler: '', dcn_data_parallelism: -1}, xla_flags: {a: 1, b: ''}}");

        assertPassed(job);
        assertThat(nodes.saw("n2", "arguments")).startsWith(MAXTEXT_SCRIPT + " /");
        assertThat(nodes.saw("n2", "file").lines())
                .contains(
                        "model_name: \"llama3.1-8b\"",
                        "steps: 4",
                        "per_device_batch_size: 3",
                        "quantization: \"nanoo_fp8\"",
                        "profiler: \"\"",
                        "dcn_data_parallelism: -1",
                        "enable_checkpointing: false",
                        "packing: false",
                        "tokenizer_path: '~/o''k'");
        assertThat(nodes.saw("n2", "environment").lines())
                .contains("JAX_COORDINATOR_IP=localhost", "JAX_PROCESS_INDEX=1", "NNODES=2", "XLA_FLAGS=--a=1 --b=")
                .doesNotContain("NCCL_IB_DISABLE=1");
    }

    @Test
    void aFailedCellOfASweepDoesNotCancelTheOthersAndEachHasFreshFolders() throws IOException {
        RunResult result = nodes.install(LLAMA)
                .runAll(MEGATRON.formatted(", log_dir: ~/logs")
                        + ", env: {FAIL_IF: MBS=1}, matrix: {micro_batch_size: [1, 2], precision: [bf16, fp8]}");

        assertThat(result.jobs())
                .extracting(JobResult::verdict)
                .containsExactly(Verdict.ERROR, Verdict.ERROR, Verdict.PASS, Verdict.PASS);
        try (Stream<Path> folders = Files.list(nodes.home.resolve("logs"))) {
            assertThat(folders).hasSize(4);
        }
    }

    @Test
    void maskingATokenDoesNotWaitForABackgroundChild() {
        Logs.write(nodes.home.resolve(".token"), "hf_secret\n");
        nodes.write(LLAMA, "sleep 600 &\n" + StandIns.STAND_IN);

        assertPassed(nodes.run(MEGATRON.formatted(", hf_token_file: ~/.token, step_timeout: 1m")));
    }

    @Test
    void aTokenThatTheScriptPrintsIsInNoLogAndNoStagedFile() throws IOException {
        Logs.write(nodes.home.resolve(".token"), "hf_s*cret\n");

        assertPassed(nodes.install(LLAMA).run(MEGATRON.formatted(", hf_token_file: ~/.token")));

        assertThat(nodes.saw("n1", "environment").lines()).contains("HF_TOKEN=hf_s*cret");
        try (Stream<Path> files = Files.walk(nodes.home)) {
            assertThat(files.filter(file -> Files.isRegularFile(file)
                            && nodes.home.relativize(file).toString().startsWith("run")))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file).content().doesNotContain("hf_s*cret"))
                    .anySatisfy(file -> assertThat(file).content().contains("token: *********, staged copies: 0"));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                ", script: other.sh | other.sh is missing in ~/it's here",
                ", hf_token_file: ~/none | hf_token_file ~/none is empty or cannot be read",
                ", setup: 'echo no adapter; false' | setup failed: no adapter",
                ", cache_dir: /dev/null/cache | the folder /dev/null/cache cannot be made",
                ", gpus_per_node: 4 | it has 8 GPUs, but gpus_per_node is 4"
            })
    void prepareNamesWhatEachNodeLacks(String keys, String message) {
        JobResult job = nodes.install(LLAMA).run(MEGATRON.formatted(keys));

        assertThat(job.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(job.findings())
                .hasSize(2)
                .allSatisfy(finding -> assertThat(finding.message()).startsWith(message));
        assertThat(nodes.home.resolve("saw")).doesNotExist();
    }

    @Test
    void gpusThatAreHiddenFromTheJobDoNotCount() {
        assertPassed(nodes.install(LLAMA)
                .run(MEGATRON.formatted(", gpus_per_node: 2") + ", env: {HIP_VISIBLE_DEVICES: '4,5'}"));
    }

    @ParameterizedTest
    @CsvSource({"megatron, 8, 1.5, 0.25", "torchtitan, 8, 2.5, 0.5", "maxtext, 6, 3.5, 0.75", "'', 6, 3.5, 0.75"})
    void aCheckpointIsSavedResumedTimedAndRemoved(String backend, double resumedStep, double save, double load) {
        JobResult job = checkpointTest(backend, "none");

        assertPassed(job);
        assertThat(values(job))
                .contains(
                        entry("resumed_step", resumedStep),
                        entry("checkpoint_save_time", save),
                        entry("checkpoint_load_time", load));
        assertThat(nodes.home.resolve("saved")).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "megatron | no-save | the run finished, but saved no checkpoint",
                "megatron | no-load | step 7 was saved, but the second run began at step 1",
                "megatron | jump | the loss was 93 at step 7, but 192 on resuming at step 8",
                "'' | no-load | step 5 was saved, but the second run began at step 0",
                "'' | jump | the loss was 94 at step 6, but 194 on resuming at step 6"
            })
    void aCheckpointThatDoesNotHoldFails(String backend, String flaw, String message) {
        JobResult job = checkpointTest(backend, flaw);

        assertThat(job.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(fault(job).message()).startsWith(message);
        assertThat(nodes.home.resolve("saved")).isEmptyDirectory();
    }

    private JobResult checkpointTest(String backend, String flaw) {
        String keys = backend.isEmpty()
                ? "type: maxtext, config: {model: m"
                : "type: primus, config: {experiment: e.yaml, backend: " + backend;
        return nodes.install("runner/primus-cli", "e.yaml", MAXTEXT_SCRIPT)
                .run(keys + ", ROOT, steps: 7, checkpoint: {dir: ~/saved}}, env: {FLAW: " + flaw + "}");
    }
}
