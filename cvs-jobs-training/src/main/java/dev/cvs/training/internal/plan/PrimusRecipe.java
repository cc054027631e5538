package dev.cvs.training.internal.plan;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import dev.cvs.Shell;
import dev.cvs.training.CheckpointConfig;
import dev.cvs.training.Precision;
import dev.cvs.training.PrimusConfig;
import dev.cvs.training.internal.ConfigRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;

/** Runs an experiment through {@code primus-cli direct}, with overrides in the back end's own names. */
public record PrimusRecipe(PrimusConfig config) implements Recipe {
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
                .orElseGet(this::example);
        return List.of(experiment, Need.of("root or cli", config.cli()));
    }

    @Override
    public Optional<String> misfit(int gpus) {
        if (config.backend() == PrimusConfig.Backend.MAXTEXT) {
            return MaxTextRecipe.batchMisfit(config, gpus)
                    .or(() -> Sizes.misfit(gpus, modelParallel(), OptionalInt.empty(), OptionalInt.empty()));
        }
        if (config.tensorParallel().isPresent() && config.pipelineParallel().isPresent()) {
            return Sizes.misfit(gpus, modelParallel(), config.microBatchSize(), config.globalBatchSize());
        }
        // A degree that only the experiment file knows could leave a single data-parallel rank.
        return Sizes.misfit(gpus, modelParallel(), OptionalInt.empty(), OptionalInt.empty())
                .or(() -> Sizes.misfit(gpus, gpus, config.microBatchSize(), config.globalBatchSize()));
    }

    @Override
    public boolean everyNodeLogs() {
        return false;
    }

    @Override
    public void launch(StagedScript script, Launch launch) {
        script.setWord("LOG_DIR", "\"$logs\"");
        if (isMi300()) {
            script.setUnlessGiven("PRIMUS_TURBO_ATTN_V3_ATOMIC_FP32", "1")
                    .setUnlessGiven("NVTE_CK_IS_V3_ATOMIC_FP32", "1");
        }
        // Primus puts its output, checkpoints included, below workspace/team/user/experiment, and resumes from there.
        if (config.checkpoint().isPresent()) {
            script.setWord("PRIMUS_WORKSPACE", "\"$checkpoints\"")
                    .set("PRIMUS_TEAM", "")
                    .set("PRIMUS_USER", "")
                    .set("PRIMUS_EXP_NAME", "");
        } else {
            script.setUnlessGiven("PRIMUS_WORKSPACE", "\"$logs\"");
        }
        List<String> words = new ArrayList<>(
                List.of("exec bash", StagedScript.path(config.cli()), "direct --log_file \"$logs/primus.log\" --"));
        words.add("train pretrain --config \"$entry\"");
        words.addAll(overrides(launch));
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
                        ? MaxTextRecipe.perDeviceBatch(config, launch.gpus())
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
                "--save \"$checkpoints\" --save_interval " + test.interval()
                        + (launch.phase() == Launch.Phase.RESUME
                                ? " --load \"$checkpoints/checkpoints\" "
                                        + (launch.nodes() > 1 ? " --auto_detect_ckpt_format true" : "")
                                        // The schedule follows train_iters, and Megatron refuses one that differs from
                                        // the saved.
                                        + " --override_opt_param_scheduler true"
                                : "");
            case TORCHTITAN ->
                "--checkpoint.enable true --checkpoint.folder \"$checkpoints/checkpoints\" --checkpoint.interval "
                        + test.interval() + " --checkpoint.last_save_model_only false";
            case MAXTEXT ->
                "--enable_checkpointing true --async_checkpointing false --checkpoint_period " + test.interval()
                        + " --base_output_directory \"$checkpoints\" --run_name " + MaxTextRecipe.RUN_NAME;
        };
    }

    private Need example() {
        List<String> places = new ArrayList<>(examples(gpuArch()));
        int own = places.size();
        if (gpuArch().equals("MI325X")) {
            // The two GPUs differ only in memory, and most releases have examples for one alone.
            places.addAll(examples("MI300X"));
        }
        return new Need("root, model, gpu_arch or precision", places, own);
    }

    /** MaxText's examples spell the precision as MaxText does. */
    private List<String> examples(String gpu) {
        Precision precision = config.precision().orElse(Precision.BF16);
        List<String> spellings = new ArrayList<>();
        if (config.backend() == PrimusConfig.Backend.MAXTEXT) {
            if (precision == Precision.FP8 && isMi300()) {
                spellings.add("nanoo_fp8");
            }
            spellings.add(ConfigRules.spelled(precision));
        }
        spellings.add(precision.name());
        return Lists.transform(
                spellings,
                spelling -> "examples/%s/configs/%s/%s-%s-pretrain.yaml"
                        .formatted(
                                ConfigRules.spelled(config.backend()),
                                gpu,
                                config.model().orElseThrow(),
                                spelling));
    }

    private boolean isMi300() {
        return Set.of("MI300X", "MI325X").contains(gpuArch());
    }

    private String gpuArch() {
        return Ascii.toUpperCase(config.gpuArch().orElse(""));
    }

    private long modelParallel() {
        return (long) config.tensorParallel().orElse(1)
                * config.pipelineParallel().orElse(1);
    }
}
