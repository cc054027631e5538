package dev.cvs.training.internal.plan;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.math.LongMath;
import dev.cvs.Shell;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.training.Precision;
import dev.cvs.training.TorchTitanConfig;
import dev.cvs.training.internal.config.TorchTitanKeys;
import dev.cvs.training.internal.config.TrainingRules;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Runs TorchTitan under torchrun. Up to 0.2 it reads a TOML file, which is generated or overridden. Later releases take a
 * Python function, so they get {@code torchtitan_job.py}, which applies the same settings to one of their own.
 */
public record TorchTitanRecipe(TorchTitanConfig config) implements FrameworkRecipe {

    private static final int SEQUENCE_LENGTH = 8192;
    private static final String FLOAT8 = "quantize.linear.float8";
    private static final String ADAPTER = "torchtitan_job";

    /** A file that only the releases without TOML have. */
    private static final String WITHOUT_TOML = "torchtitan/config/configs.py";

    private static final ImmutableMap<String, String> GENERATED_DEFAULTS = ImmutableMap.of(
            "training.dataset", "c4",
            "optimizer.lr", "3e-4",
            "lr_scheduler.warmup_steps", "200",
            "activation_checkpoint.mode", "selective",
            "compile.enable", "false");

    @Override
    public String root() {
        return config.root();
    }

    @Override
    public List<Need> files() {
        List<Need> files = new ArrayList<>(List.of(new Need("root", List.of(WITHOUT_TOML, "torchtitan/train.py"), 2)));
        config.configFile().ifPresent(file -> files.add(Need.of("config_file", file)));
        return files;
    }

    @Override
    public List<String> programs() {
        return List.of("torchrun");
    }

    @Override
    public void prepare(StagedScript script) {
        script.line("if [ \"$entry\" = " + WITHOUT_TOML + " ]; then")
                .write("\"$CVS_WORK_DIR\"/" + ADAPTER + ".py", Bundled.text(TorchTitanRecipe.class, ADAPTER + ".py"));
        if (config.configFile().isPresent()) {
            script.line(
                    "refuse 'this TorchTitan reads no TOML; give model with flavor or config_name, not config_file'");
        } else if (isFloat8()) {
            script.line("refuse 'precision fp8 needs TorchTitan 0.2; for this one, give a config_name that quantizes'");
        }
        if (config.configName().isPresent()) {
            script.line(
                    "else refuse 'this TorchTitan has no named configurations; give flavor or config_file, not config_name'");
        }
        script.line("fi");
    }

    @Override
    public Optional<String> misfit(Placement placement) {
        int gpus = placement.gpus();
        long stages = config.pipelineParallel().orElse(1);
        long modelParallel = LongMath.saturatedMultiply(
                stages * config.tensorParallel().orElse(1),
                config.contextParallel().orElse(1));
        // A given configuration may have degrees of its own, which leave fewer data-parallel ranks.
        boolean allKnown = config.flavor().isPresent();
        Optional<String> misfit = SizeRules.misfit(
                gpus, modelParallel, microBatch(), allKnown ? config.globalBatchSize() : OptionalInt.empty());
        if (misfit.isPresent() || !allKnown) {
            return misfit;
        }
        long dataParallel = gpus / modelParallel;
        long replicas = config.dataParallelReplicate().orElse(1);
        long shards = config.dataParallelShard().isPresent()
                ? config.dataParallelShard().getAsInt()
                : dataParallel / replicas;
        if (replicas * shards != dataParallel) {
            return Optional.of("data_parallel_replicate " + replicas + " times data_parallel_shard " + shards
                    + " is not the " + dataParallel + " data-parallel ranks that " + gpus + " GPUs give");
        }
        return gpus / stages / replicas % config.expertParallel().orElse(1) == 0
                ? Optional.empty()
                : Optional.of("expert_parallel " + config.expertParallel().getAsInt() + " does not divide the "
                        + gpus / stages / replicas + " GPUs of each stage and replica");
    }

    @Override
    public boolean everyNodeLogs() {
        return true;
    }

    @Override
    public void launch(StagedScript script, Launch launch) {
        script.line("export PYTHONPATH=$PWD${PYTHONPATH:+:$PYTHONPATH}")
                .setUnlessGiven("HSA_FORCE_FINE_GRAIN_PCIE", "1")
                .setUnlessGiven("PYTORCH_HIP_ALLOC_CONF", "expandable_segments:True");
        Optional<String> assets = config.tokenizer().map(script::tokenizerFolder);
        Map<String, String> settings = settings(launch);
        if (config.flavor().isPresent()) {
            script.line("if [ \"$entry\" = " + WITHOUT_TOML + " ]; then");
            adapterArguments(script, settings, assets);
            script.line("else");
            tomlArguments(script, settings, assets);
            script.line("fi");
        } else if (config.configName().isPresent()) {
            adapterArguments(script, settings, assets);
        } else {
            tomlArguments(script, settings, assets);
        }
        script.line("exec torchrun " + TrainingRules.TORCHRUN_OPTIONS
                + " --role rank --tee 3 --module torchtitan.train \"$@\"");
    }

    private void adapterArguments(StagedScript script, Map<String, String> settings, Optional<String> assets) {
        ObjectNode job = JsonNodeFactory.instance
                .objectNode()
                .put("model", config.model().orElseThrow());
        config.flavor().ifPresent(flavor -> job.put("flavor", flavor));
        config.configName().ifPresent(name -> job.put("config_name", name));
        settings.forEach(job.putObject("settings")::put);
        script.set("CVS_TITAN_JOB", job).setWord("CVS_TITAN_OUTPUT", "\"$logs\"");
        assets.ifPresent(folder -> script.setWord("CVS_TITAN_ASSETS", folder));
        script.line("PYTHONPATH+=:$CVS_WORK_DIR").line("set -- --module " + ADAPTER + " --config config");
    }

    private void tomlArguments(StagedScript script, Map<String, String> settings, Optional<String> assets) {
        String file = config.configFile().map(StagedScript::path).orElse("\"$logs/job.toml\"");
        List<String> words = new ArrayList<>(List.of("set -- --job.config_file", file, "--job.dump_folder \"$logs\""));
        if (config.configFile().isPresent()) {
            settings.forEach((key, value) -> words.add(flag(key, value)));
        } else {
            Map<String, String> all = generated();
            all.putAll(settings);
            script.write(file, toml(all));
        }
        assets.ifPresent(folder -> words.add("--model.hf_assets_path " + folder));
        script.line(String.join(" ", words));
    }

    /** What a generated file starts from. */
    private Map<String, String> generated() {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("model.name", config.model().orElseThrow());
        settings.put("model.flavor", config.flavor().orElseThrow());
        settings.putAll(GENERATED_DEFAULTS);
        if (isFloat8()) {
            // The float8 section does nothing unless its converter is listed.
            settings.put("model.converters", "[" + OptionLiterals.string(FLOAT8) + "]");
            settings.put(FLOAT8 + ".enable_fsdp_float8_all_gather", "true");
            settings.put(FLOAT8 + ".precompute_float8_dynamic_scale_for_fsdp", "true");
        }
        return settings;
    }

    /** What every release is told, by the names that 0.2 has. */
    private Map<String, String> settings(Launch launch) {
        Map<String, String> settings = new LinkedHashMap<>();
        if (config.flavor().isPresent()) {
            settings.put("training.seq_len", Integer.toString(SEQUENCE_LENGTH));
            settings.put(
                    "comm.init_timeout_seconds",
                    Long.toString(Math.max(1, config.startupTimeout().toSeconds())));
        }
        settings.put("training.steps", Integer.toString(launch.steps()));
        // By default only every tenth step is logged, and the final one may not be among them.
        settings.put("metrics.log_freq", "1");
        microBatch().ifPresent(size -> settings.put("training.local_batch_size", Integer.toString(size)));
        config.globalBatchSize().ifPresent(size -> settings.put("training.global_batch_size", Integer.toString(size)));
        config.sequenceLength().ifPresent(length -> settings.put("training.seq_len", Integer.toString(length)));
        TorchTitanKeys.degrees(config)
                .forEach((name, degree) -> settings.put("parallelism." + name + "_degree", degree.toString()));
        settings.putAll(config.options());
        return settings;
    }

    /** A pipeline refuses fewer sequences than it has stages. */
    private OptionalInt microBatch() {
        return config.microBatchSize().isEmpty() && config.flavor().isPresent()
                ? OptionalInt.of(config.pipelineParallel().orElse(1))
                : config.microBatchSize();
    }

    private boolean isFloat8() {
        return config.precision().equals(Optional.of(Precision.FP8));
    }

    private static String toml(Map<String, String> settings) {
        Map<String, StringBuilder> sections = new LinkedHashMap<>();
        settings.forEach((key, value) -> {
            int dot = key.lastIndexOf('.');
            boolean text = key.equals("model.flavor") || key.endsWith(".selective_ac_option");
            sections.computeIfAbsent(key.substring(0, dot), section -> new StringBuilder("[" + section + "]\n"))
                    .append(key.substring(dot + 1) + " = "
                            + (text ? OptionLiterals.string(value) : OptionLiterals.of(value)) + "\n");
        });
        return String.join("\n", sections.values());
    }

    /** On its command line a truth value is a bare flag. */
    private static String flag(String key, String value) {
        return switch (OptionLiterals.of(value)) {
            case "true" -> "--" + key;
            case "false" -> "--" + key.replaceFirst("(\\w+)$", "no_$1");
            default -> Shell.quote("--" + key + "=" + value);
        };
    }
}
