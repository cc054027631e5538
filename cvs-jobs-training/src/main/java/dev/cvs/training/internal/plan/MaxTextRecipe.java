package dev.cvs.training.internal.plan;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import dev.cvs.internal.shared.Scalars;
import dev.cvs.training.CheckpointConfig;
import dev.cvs.training.MaxTextConfig;
import dev.cvs.training.TrainingConfig;
import dev.cvs.training.internal.config.MaxTextKeys;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Runs MaxText's training script, once on each node, with a generated configuration file. */
public record MaxTextRecipe(MaxTextConfig config) implements FrameworkRecipe {

    /** MaxText has no global batch size to set, so it must be what the GPUs take at once. */
    static Optional<String> batchMisfit(TrainingConfig config, int gpus) {
        long atOnce = (long) MaxTextKeys.perDeviceBatch(config, gpus).orElse(0) * gpus;
        return config.globalBatchSize().isEmpty() || config.globalBatchSize().getAsInt() == atOnce
                ? Optional.empty()
                : Optional.of("global_batch_size " + config.globalBatchSize().getAsInt()
                        + " is not micro_batch_size times " + gpus + " GPUs");
    }

    public static String xlaFlags(Map<String, String> flags) {
        return flags.entrySet().stream()
                .map(flag -> "--" + flag.getKey() + "=" + flag.getValue())
                .collect(joining(" "));
    }

    /** Releases differ in whether the final checkpoint is named after the last step or the next. */
    static Checkpoints checkpoints(CheckpointConfig test) {
        return new Checkpoints(test, "ls \"$checkpoints/" + MaxTextKeys.RUN_NAME + "/checkpoints\"", true);
    }

    @Override
    public Optional<Checkpoints> checkpoints() {
        return config.checkpoint().map(MaxTextRecipe::checkpoints);
    }

    @Override
    public String root() {
        return config.root();
    }

    @Override
    public List<Need> files() {
        return List.of(
                new Need("root or scripts", config.scripts(), config.scripts().size()));
    }

    @Override
    public Optional<String> misfit(Placement placement) {
        int gpus = placement.gpus();
        // A degree of -1 takes whatever is left.
        long fixed = config.options().entrySet().stream()
                .filter(option -> option.getKey().matches("(ici|dcn)_\\w+_parallelism"))
                .mapToLong(option -> Math.max(1, requireNonNullElse(Ints.tryParse(option.getValue()), 1)))
                .reduce(1, LongMath::saturatedMultiply);
        return SizeRules.misfit(gpus, fixed, OptionalInt.empty(), OptionalInt.empty())
                .or(() -> batchMisfit(config, gpus));
    }

    @Override
    public boolean everyNodeLogs() {
        return true;
    }

    @Override
    public void launch(StagedScript script, Launch launch) {
        script.set("JAX_COORDINATOR_IP", launch.placement().master(config))
                .set("JAX_COORDINATOR_PORT", launch.port())
                .set("JAX_PROCESS_INDEX", launch.nodeRank())
                .setUnlessGiven("HF_HOME", "\"$cache/huggingface\"");
        if (!launch.placement().isDistributed()) {
            script.setUnlessGiven("NCCL_IB_DISABLE", "1");
        }
        if (!config.xlaFlags().isEmpty()) {
            script.set("XLA_FLAGS", xlaFlags(config.xlaFlags()));
        }
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("base_config", "base.yml");
        settings.put("hardware", Scalars.format(config.device()));
        settings.put("dataset_type", "synthetic");
        settings.put("enable_checkpointing", "false");
        // These report to Google Cloud, and some releases have them on.
        settings.put("enable_goodput_recording", "false");
        settings.put("monitor_goodput", "false");
        if (config.options().getOrDefault("dataset_type", "synthetic").equals("synthetic")) {
            // There is nothing to pack, and Transformer Engine's attention refuses packing without further keys.
            settings.put("packing", "false");
        }
        if (config.device() == TrainingConfig.Device.CPU) {
            settings.put(
                    "skip_jax_distributed_system",
                    Boolean.toString(!launch.placement().isDistributed()));
            onCpus(script, launch);
        }
        settings.putAll(config.options());
        settings.putAll(MaxTextKeys.ownSettings(config, launch.steps(), launch.gpus()));
        String file = "\"$logs/maxtext.yml\"";
        script.write(
                file,
                settings.entrySet().stream()
                        .map(setting -> setting.getKey() + ": " + OptionLiterals.of(setting.getValue()) + "\n")
                        .collect(joining()));
        appendPath(
                script,
                file,
                "base_output_directory",
                config.checkpoint().isPresent() ? "\"$checkpoints\"" : "\"$logs\"");
        config.tokenizerPath().map(StagedScript::path).ifPresent(path -> {
            config.tokenizerRepo().ifPresent(repository -> script.fetchTokenizer(repository, path));
            appendPath(script, file, "tokenizer_path", path);
        });
        script.line("exec " + StagedScript.PYTHON + " \"$entry\" " + file);
    }

    /** For CPUs, MaxText expects the variables of a Kubernetes job set, and JAX sees a whole node as one device. */
    private void onCpus(StagedScript script, Launch launch) {
        int nodes = launch.placement().nodes().size();
        script.set("JAX_NUM_CPU_DEVICES", launch.placement().gpusPerNode())
                .set("JAX_COORDINATOR_ADDRESS", launch.placement().master(config))
                .set("JAX_PROCESS_COUNT", nodes)
                .set("PROCESSES_IN_JOB", nodes)
                .set("JOB_INDEX", 0)
                .set("JOB_COMPLETION_INDEX", launch.nodeRank());
    }

    /** A path is known only on the node. Within single quotes, YAML needs no escape but a doubled quote. */
    private static void appendPath(StagedScript script, String file, String key, String word) {
        script.line("path=" + word + "; echo \"" + key + ": '${path//\\'/\\'\\'}'\" >>" + file);
    }

    @Override
    public boolean usesPyTorch() {
        return false;
    }
}
