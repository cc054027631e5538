package dev.cvs.training.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import dev.cvs.training.MaxTextConfig;
import dev.cvs.training.Precision;
import dev.cvs.training.TrainingConfig;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

/** Which of MaxText's settings the keys of a job stand for. */
public final class MaxTextKeys {
    public static final String RUN_NAME = "cvs";

    private MaxTextKeys() {}

    /** The keys of MaxText's that this configuration decides. */
    public static Set<String> owned(MaxTextConfig config) {
        Set<String> owned = new LinkedHashSet<>(ownSettings(config, 1, 1).keySet());
        owned.addAll(List.of("base_output_directory", "tokenizer_path"));
        return owned;
    }

    public static Map<String, String> ownSettings(MaxTextConfig config, int steps, int gpus) {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("run_name", RUN_NAME);
        settings.put("model_name", config.model());
        settings.put("steps", Integer.toString(steps));
        perDeviceBatch(config, gpus).ifPresent(size -> settings.put("per_device_batch_size", Integer.toString(size)));
        config.sequenceLength().ifPresent(length -> settings.put("max_target_length", Integer.toString(length)));
        config.precision().ifPresent(precision -> {
            settings.put("dtype", "bfloat16");
            settings.put("quantization", precision == Precision.FP8 ? float8(config) : "");
        });
        config.checkpoint().ifPresent(test -> {
            settings.put("enable_checkpointing", "true");
            settings.put("async_checkpointing", "false");
            settings.put("checkpoint_period", Integer.toString(test.interval()));
        });
        return settings;
    }

    public static OptionalInt perDeviceBatch(TrainingConfig config, int gpus) {
        return IntStream.concat(
                        config.microBatchSize().stream(),
                        config.globalBatchSize().stream().map(size -> size / gpus))
                .findFirst();
    }

    private static String float8(MaxTextConfig config) {
        String gpu = Ascii.toUpperCase(config.gpuArch().orElse(""));
        if (gpu.matches("MI3(00|08|25)[AX]?")) {
            return "nanoo_fp8";
        }
        checkArgument(
                gpu.matches("MI35[05]X?|G?[HB][123]00"),
                "precision fp8 needs a gpu_arch whose FP8 format is known, such as MI300X, MI355X or H100;"
                        + " for another, set quantization under options");
        return "fp8";
    }
}
