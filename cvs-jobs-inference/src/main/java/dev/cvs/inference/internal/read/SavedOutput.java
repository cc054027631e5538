package dev.cvs.inference.internal.read;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import dev.cvs.Help;
import dev.cvs.inference.FailureLimit;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.internal.shared.SeparateJudges;
import dev.cvs.job.LogFormat;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** {@code cvs verify} for both engines: benchmark results and summaries, server logs, {@code /metrics} and lm-eval. */
public final class SavedOutput implements LogFormat<SavedOutput.Settings> {
    private static final ImmutableList<Double> PERCENTILES =
            ImmutableList.of(10.0, 25.0, 50.0, 75.0, 90.0, 95.0, 99.0, 99.9);

    /** What the run should have been. */
    public record Settings(
            @Help("The requests that each run sent, if the output does not say.")
            OptionalInt numPrompts,

            @Help("How many requests may fail: a number, or a share such as 1%.")
            Optional<FailureLimit> maxFailed,

            @Help("The fewest tokens that each answer should have.")
            OptionalInt outputLen,

            @Help("The server's GPUs, for throughput per GPU.")
            OptionalInt gpus,

            @Help("A percentile to read besides the usual ones.")
            OptionalDouble percentile) {
        public Settings {
            checkArgument(
                    numPrompts.orElse(1) >= 1 && outputLen.orElse(1) >= 1 && gpus.orElse(1) >= 1,
                    "num_prompts, output_len and gpus must be at least 1");
        }
    }

    private final boolean sglang;

    private SavedOutput(boolean sglang) {
        this.sglang = sglang;
    }

    public static SavedOutput ofVllm() {
        return new SavedOutput(false);
    }

    public static SavedOutput ofSglang() {
        return new SavedOutput(true);
    }

    @Override
    public Class<Settings> settingsClass() {
        return Settings.class;
    }

    @Override
    public List<Metric> metrics(Settings settings) {
        List<Double> percentiles = Stream.concat(
                        PERCENTILES.stream(), settings.percentile().stream().boxed())
                .distinct()
                .toList();
        return ImmutableList.<Metric>builder()
                .addAll(InferenceMetrics.ofClient(percentiles))
                .addAll(InferenceMetrics.PEAKS)
                .addAll(settings.gpus().isPresent() ? InferenceMetrics.PER_GPU : List.of())
                .addAll(InferenceMetrics.SERVER_TIMES)
                .add(
                        InferenceMetrics.GOODPUT,
                        InferenceMetrics.READY,
                        InferenceMetrics.ACCURACY,
                        InferenceMetrics.ACCURACY_STDERR)
                .build();
    }

    @Override
    public Judge newJudge(Settings settings) {
        // A helper beside the server shows neither a start nor a result.
        return new SeparateJudges(
                () -> new SavedFile(settings, metrics(settings), sglang),
                (source, outcome) -> outcome.measurements().isEmpty()
                        && outcome.findings().stream()
                                .allMatch(finding -> finding.code().equals(SavedFile.NOTHING)));
    }
}
