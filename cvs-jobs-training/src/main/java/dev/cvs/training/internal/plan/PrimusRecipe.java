package dev.cvs.training.internal.plan;

import static java.util.stream.Collectors.joining;

import dev.cvs.Shell;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.training.CheckpointConfig;
import dev.cvs.training.PrimusConfig;
import dev.cvs.training.internal.config.MaxTextKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs an experiment through {@code primus-cli direct}, with overrides in the back end's own names. */
public record PrimusRecipe(PrimusConfig config) implements FrameworkRecipe {
    private static final String EXPERIMENT_READER = "\"$CVS_WORK_DIR\"/primus-experiment.sh";
    private static final String PLACE_FROM_VARIABLES = """
            workspace: ${PRIMUS_WORKSPACE}
            work_group: ${PRIMUS_TEAM}
            user_name: ${PRIMUS_USER}
            exp_name: ${PRIMUS_EXP_NAME}
            """;

    /** A back end's names for the overrides. An empty global batch means that it follows from the micro batch. */
    private record Names(
            String steps, String microBatch, String globalBatch, String sequence, String tensor, String pipeline) {}

    @Override
    public String root() {
        return config.root();
    }

    @Override
    public List<Need> files() {
        Need experiment = config.experiment()
                .map(file -> Need.of("root or experiment", file))
                .orElseGet(() -> examples().need());
        return List.of(experiment, Need.of("root or cli", config.cli()));
    }

    /** Without the first, the launcher exits before it trains. Its hooks install packages at every launch. */
    @Override
    public List<String> programs() {
        return List.of("rocm-smi", "pip");
    }

    @Override
    public void prepare(StagedScript script) {
        // The launcher would exit without a word.
        script.line("[ -d \"${ROCM_HOME:-/opt/rocm}/lib\" ] || compgen -G '/opt/rocm-*/lib' >/dev/null"
                + " || refuse 'Primus needs the lib folder of ROCm; check the image, or set ROCM_HOME under env'");
        examples().refuseHiddenFloat8(script);
        script.write(EXPERIMENT_READER, Bundled.script(PrimusRecipe.class, "primus-experiment.sh"));
    }

    /** Only the head fetches TorchTitan's tokenizer, and the others wait for ever until they see it. */
    @Override
    public boolean sharesCache() {
        return config.backend() == PrimusConfig.Backend.TORCHTITAN && !extraArgsMention("^--data_path");
    }

    @Override
    public Optional<String> misfit(Placement placement) {
        int gpus = placement.gpus();
        if (config.backend() == PrimusConfig.Backend.MAXTEXT) {
            return MaxTextRecipe.batchMisfit(config, gpus)
                    .or(() -> SizeRules.misfit(gpus, modelParallel(), OptionalInt.empty(), OptionalInt.empty()));
        }
        if (config.tensorParallel().isPresent() && config.pipelineParallel().isPresent()) {
            return SizeRules.misfit(gpus, modelParallel(), config.microBatchSize(), config.globalBatchSize());
        }
        // A degree that only the experiment file knows could leave a single data-parallel rank.
        return SizeRules.misfit(gpus, modelParallel(), OptionalInt.empty(), OptionalInt.empty())
                .or(() -> SizeRules.misfit(gpus, gpus, config.microBatchSize(), config.globalBatchSize()));
    }

    @Override
    public boolean everyNodeLogs() {
        return false;
    }

    @Override
    public void launch(StagedScript script, Launch launch) {
        String everyRank = IntStream.range(0, launch.placement().gpusPerNode())
                .mapToObj(Integer::toString)
                .collect(joining(","));
        script.setWord("LOG_DIR", "\"$logs\"")
                // Otherwise the first and the last node show one rank's output, and lose the others' faults.
                .setUnlessGiven("LOCAL_RANKS", "--local-ranks-filter=" + everyRank)
                // To pip, 0 means no isolation. With it, installing TorchTitan from its folder would need the internet.
                .setUnlessGiven("PIP_NO_BUILD_ISOLATION", "0");
        if (examples().isMi300()) {
            script.setUnlessGiven("PRIMUS_TURBO_ATTN_V3_ATOMIC_FP32", "1")
                    .setUnlessGiven("NVTE_CK_IS_V3_ATOMIC_FP32", "1");
        }
        workspace(script);
        List<String> words = new ArrayList<>(
                List.of("exec bash", StagedScript.path(config.cli()), "direct --log_file \"$logs/primus.log\" --"));
        words.add("train pretrain --config \"$entry\"");
        words.addAll(overrides(launch));
        words.addAll(adjustments(script, launch));
        config.checkpoint().ifPresent(test -> words.add(checkpointOverrides(test, launch)));
        config.extraArgs().forEach(argument -> words.add(Shell.quote(argument)));
        script.line(String.join(" ", words));
    }

    @Override
    public Optional<Checkpoints> checkpoints() {
        return config.checkpoint().map(test -> switch (config.backend()) {
            case MEGATRON ->
                new Checkpoints(test, "cat \"$checkpoints/checkpoints/latest_checkpointed_iteration.txt\"", false);
            case TORCHTITAN -> new Checkpoints(test, "ls \"$checkpoints/checkpoints\" | sed -n 's/^step-//p'", false);
            case MAXTEXT -> MaxTextRecipe.checkpoints(test);
        });
    }

    /** Primus puts its output, checkpoints included, below workspace/team/user/experiment, and resumes from there. */
    private void workspace(StagedScript script) {
        if (config.checkpoint().isEmpty()) {
            script.setUnlessGiven("PRIMUS_WORKSPACE", "\"$logs\"");
            return;
        }
        script.setWord("PRIMUS_WORKSPACE", "\"$checkpoints\"")
                .set("PRIMUS_TEAM", "")
                .set("PRIMUS_USER", "")
                .set("PRIMUS_EXP_NAME", "");
        if (config.backend() == PrimusConfig.Backend.MEGATRON) {
            // Only this back end cannot be told where to save, and some experiments do not take the variables.
            String keys = "^(workspace|work_group|user_name|exp_name):";
            script.line("if grep -E '" + keys + "' \"$entry\" | grep -qv PRIMUS_; then")
                    .write("\"$logs/experiment.yaml\"", PLACE_FROM_VARIABLES)
                    .line("grep -vE '" + keys + "|^---' \"$entry\" >>\"$logs/experiment.yaml\" || exit")
                    .line("entry=$logs/experiment.yaml")
                    .line("fi");
        }
    }

    /** What an experiment needs in order to run on these nodes, with nothing to fetch but a tokenizer. */
    private List<String> adjustments(StagedScript script, Launch launch) {
        List<String> words = new ArrayList<>();
        if (sharesCache()) {
            words.add("--data_path \"$cache/primus\"");
        }
        if (config.backend() == PrimusConfig.Backend.TORCHTITAN
                && config.experiment().isEmpty()
                && !extraArgsMention("^--training\\.(dataset|mock_data)")) {
            words.add("--training.mock_data true");
        }
        if (config.backend() == PrimusConfig.Backend.MEGATRON) {
            if (config.globalBatchSize().isEmpty() && config.experiment().isEmpty()) {
                words.add("$(fitting_global_batch " + launch.gpus() + " "
                        + Stream.of(config.microBatchSize(), config.tensorParallel(), config.pipelineParallel())
                                .map(size -> size.isPresent() ? Integer.toString(size.getAsInt()) : "''")
                                .collect(joining(" "))
                        + ")");
            }
            config.sequenceLength().ifPresent(length -> words.add("$(fitting_positions " + length + ")"));
            if (!words.isEmpty()) {
                script.line("source " + EXPERIMENT_READER);
            }
        }
        return words;
    }

    private List<String> overrides(Launch launch) {
        Names names = switch (config.backend()) {
            case MEGATRON ->
                new Names(
                        "train_iters",
                        "micro_batch_size",
                        "global_batch_size",
                        "seq_length",
                        "tensor_model_parallel_size",
                        "pipeline_model_parallel_size");
            case TORCHTITAN ->
                new Names(
                        "training.steps",
                        "training.local_batch_size",
                        "training.global_batch_size",
                        "training.seq_len",
                        "parallelism.tensor_parallel_degree",
                        "parallelism.pipeline_parallel_degree");
            case MAXTEXT ->
                new Names(
                        "steps",
                        "per_device_batch_size",
                        "",
                        "max_target_length",
                        "ici_tensor_parallelism",
                        "ici_pipeline_parallelism");
        };
        List<String> words = new ArrayList<>();
        BiConsumer<String, OptionalInt> override = (name, value) -> {
            if (!name.isEmpty() && value.isPresent()) {
                words.add("--" + name + " " + value.getAsInt());
            }
        };
        override.accept(
                names.microBatch,
                names.globalBatch.isEmpty()
                        ? MaxTextKeys.perDeviceBatch(config, launch.gpus())
                        : config.microBatchSize());
        override.accept(names.globalBatch, config.globalBatchSize());
        override.accept(names.steps, OptionalInt.of(launch.steps()));
        override.accept(names.sequence, config.sequenceLength());
        override.accept(names.tensor, config.tensorParallel());
        override.accept(names.pipeline, config.pipelineParallel());
        // Every step must be logged, and Primus relays Megatron's lines at the DEBUG level.
        words.addAll(
                switch (config.backend()) {
                    case MEGATRON -> List.of("--log_interval 1 --stderr_sink_level DEBUG");
                    case TORCHTITAN -> List.of("--metrics.log_freq 1");
                    case MAXTEXT -> List.of();
                });
        return words;
    }

    private String checkpointOverrides(CheckpointConfig test, Launch launch) {
        return switch (config.backend()) {
            case MEGATRON ->
                // Most examples skip the save at the last step, which may be the only one.
                "--disable_last_saving false --save \"$checkpoints\" --save_interval " + test.interval()
                        + (launch.phase() == Launch.Phase.RESUME
                                ? " --load \"$checkpoints/checkpoints\" "
                                        + (launch.placement().isDistributed() ? " --auto_detect_ckpt_format true" : "")
                                        // The schedule follows train_iters, and Megatron refuses one that differs from
                                        // the saved.
                                        + " --override_opt_param_scheduler true"
                                : "");
            case TORCHTITAN ->
                "--checkpoint.enable true --checkpoint.folder \"$checkpoints/checkpoints\" --checkpoint.interval "
                        + test.interval() + " --checkpoint.last_save_model_only false";
            case MAXTEXT ->
                "--enable_checkpointing true --async_checkpointing false --checkpoint_period " + test.interval()
                        + " --base_output_directory \"$checkpoints\" --run_name " + MaxTextKeys.RUN_NAME;
        };
    }

    private PrimusExamples examples() {
        return new PrimusExamples(config);
    }

    private boolean extraArgsMention(String pattern) {
        return config.extraArgs().stream().anyMatch(Pattern.compile(pattern).asPredicate());
    }

    private long modelParallel() {
        return (long) config.tensorParallel().orElse(1)
                * config.pipelineParallel().orElse(1);
    }
}
