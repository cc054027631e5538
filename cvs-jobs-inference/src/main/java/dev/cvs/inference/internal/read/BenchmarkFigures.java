package dev.cvs.inference.internal.read;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multisets;
import com.google.common.math.Stats;
import dev.cvs.Numbers;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** The numbers of one benchmark run under vLLM's names, whichever client or format they came from. */
public final class BenchmarkFigures {
    /** How many requests the client set out to send. */
    public static final String NUM_PROMPTS = "num_prompts";

    /** The tokens in all prompts, sent or not, which SGLang prints in place of their number. */
    static final String PLANNED_INPUT_TOKENS = "planned_input_tokens";

    /** The tokens that SGLang's client found when it tokenised the answers again. */
    static final String RETOKENIZED = "total_output_tokens_retokenized";

    /** The tokens that the server says it generated during the run, warm-up included. */
    static final String SERVER_TOKENS = "server_tokens";

    /** The requests that the server says it aborted or failed during the run. */
    static final String SERVER_FAILURES = "server_failures";

    private final Map<String, Double> values = new LinkedHashMap<>();
    private final Map<String, LogLine> lines = new HashMap<>();
    private final Map<String, String> labels = new LinkedHashMap<>();
    private final Map<String, String> facts = new LinkedHashMap<>();
    private final List<Finding> findings = new ArrayList<>();
    private ImmutableMultiset<String> errors = ImmutableMultiset.of();
    private List<AnswerAudit.Entry> answers = List.of();

    /** A later value of the same name replaces it. */
    public void put(String name, double value, @Nullable LogLine line) {
        values.put(name, value);
        if (line != null) {
            lines.put(name, line);
        }
    }

    /** A text that is no number, or a negative one, is damage: leaving it out could let the run pass. */
    void parse(String name, String text, @Nullable LogLine line) {
        OptionalDouble value = Numbers.parse(text.strip());
        if (value.isEmpty() || value.getAsDouble() < 0) {
            String message = name + " is '" + Ascii.truncate(text, 40, "...") + "', which is not a number like 1234.5";
            add(Finding.error(RequestGate.UNREADABLE, message).shownBy(line));
        } else {
            put(name, value.getAsDouble(), line);
        }
    }

    public void put(Metric metric, double value) {
        values.put(metric.name(), value);
    }

    public OptionalDouble get(String name) {
        Double value = values.get(name);
        return value == null ? OptionalDouble.empty() : OptionalDouble.of(value);
    }

    public OptionalDouble get(Metric metric) {
        return get(metric.name());
    }

    public void add(Finding finding) {
        findings.add(finding);
    }

    public List<Finding> findings() {
        return List.copyOf(findings);
    }

    public void fact(String name, String value) {
        facts.put(name, value);
    }

    public Map<String, String> facts() {
        return ImmutableMap.copyOf(facts);
    }

    /** Why requests failed, with one entry for each. */
    public void addErrors(Collection<String> more) {
        errors = Multisets.copyHighestCountFirst(Multisets.sum(errors, ImmutableMultiset.copyOf(more)));
    }

    /** The requests that the client took for successes, if it lists them. */
    public void answers(List<AnswerAudit.Entry> answers) {
        this.answers = answers;
    }

    List<AnswerAudit.Entry> answers() {
        return answers;
    }

    void remove(Metric metric) {
        values.remove(metric.name());
    }

    /** Sets the statistics of a latency by the definitions of {@code vllm bench serve}, unless the sample is empty. */
    public void putLatency(String time, DoubleStream sample, List<Double> percentiles) {
        double[] sorted = sample.sorted().toArray();
        if (sorted.length == 0) {
            return;
        }
        Stats stats = Stats.of(sorted);
        put(InferenceMetrics.latency("mean", time), stats.mean());
        put(InferenceMetrics.latency("std", time), stats.populationStandardDeviation());
        put(InferenceMetrics.latency("median", time), percentile(sorted, 50));
        percentiles.forEach(percentile -> put(
                InferenceMetrics.latency(InferenceMetrics.percentile(percentile), time),
                percentile(sorted, percentile)));
    }

    /** Replaces the client's statistics of a latency with those of a better sample. */
    void restateLatency(String time, DoubleStream sample) {
        List<Double> percentiles = values.keySet().stream()
                .filter(name -> name.matches("p\\d\\d?(\\.\\d+)?_" + time + "_ms"))
                .map(name -> Double.valueOf(name.substring(1, name.indexOf('_'))))
                .toList();
        dropLatencies(time);
        putLatency(time, sample, percentiles);
    }

    /** Interpolates linearly, as NumPy does. */
    private static double percentile(double[] sample, double percent) {
        return Statistics.quantile(sample, percent / 100);
    }

    /** Takes what another account of the same run adds. Where they differ on failures, the worse one holds. */
    void absorb(BenchmarkFigures other) {
        other.values.forEach((name, value) -> {
            boolean count = name.equals(InferenceMetrics.FAILED.name()) || name.equals(NUM_PROMPTS);
            if (get(name).isEmpty() || (count && !(value <= get(name).getAsDouble()))) {
                put(name, value, other.lines.get(name));
            }
        });
        findings.addAll(other.findings);
        facts.putAll(other.facts);
        errors = other.errors;
        answers = other.answers;
    }

    /** How many requests failed for such a reason. */
    long errorsLike(Pattern reason) {
        return errors.stream().filter(reason.asPredicate()).count();
    }

    /** A limit that is absent or infinite is no label. */
    void label(String name, String text) {
        OptionalDouble number = Numbers.parse(text);
        if (number.isPresent() && Double.isFinite(number.getAsDouble())) {
            labels.put(name, Numbers.format(number.getAsDouble()));
        }
    }

    Map<String, String> labels() {
        return ImmutableMap.copyOf(labels);
    }

    Optional<String> commonestError() {
        return errors.stream().findFirst().map(error -> Ascii.truncate(error, 300, "..."));
    }

    @Nullable
    LogLine lineOf(Metric metric) {
        return lines.get(metric.name());
    }

    /** Sets a metric to a quotient, unless the client gave it or it is undefined. */
    public void derive(Metric metric, OptionalDouble dividend, OptionalDouble divisor) {
        if (dividend.isPresent() && divisor.orElse(0) > 0) {
            values.putIfAbsent(metric.name(), dividend.getAsDouble() / divisor.getAsDouble());
        }
    }

    /** Adds the throughputs of each GPU, if their number is known. */
    public void perGpu(OptionalInt gpus) {
        OptionalDouble count = gpus.stream().asDoubleStream().findAny();
        derive(InferenceMetrics.OUTPUT_PER_GPU, get(InferenceMetrics.OUTPUT_THROUGHPUT), count);
        derive(InferenceMetrics.TOTAL_PER_GPU, get(InferenceMetrics.TOTAL_THROUGHPUT), count);
    }

    /** Clients report an empty sample as 0, which would satisfy every upper limit. */
    void dropLatencies(String time) {
        values.keySet().removeIf(name -> name.endsWith(time + "_ms"));
    }

    /** The values of those metrics that it has. */
    public List<Measurement> measurements(List<Metric> declared) {
        List<Measurement> measurements = new ArrayList<>();
        for (Metric metric : declared) {
            LogLine line = lineOf(metric);
            get(metric)
                    .ifPresent(value -> measurements.add(
                            line == null
                                    ? metric.measured(value)
                                    : metric.measured(value).shownBy(line)));
        }
        return measurements;
    }
}
