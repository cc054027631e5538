package dev.cvs.inference.internal.config;

import com.google.common.collect.Lists;
import dev.cvs.Numbers;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.inference.Load;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/**
 * One point of a sweep.
 *
 * @param number its place in the sweep, from 1
 */
public record SweepPoint(int number, Load load, OptionalInt concurrency, OptionalDouble rate) implements ServerTask {
    private static final int USUAL_CONCURRENCY = 16;
    private static final int PROMPTS_PER_SLOT = 10;
    private static final int SECONDS_OF_ARRIVALS = 60;

    public static List<SweepPoint> all(InferenceConfig config) {
        boolean unsaid = config.sweep().isEmpty() && config.accuracy().isEmpty();
        List<SweepPoint> cells = new ArrayList<>();
        for (Load load : unsaid ? List.of(Load.builder().build()) : config.sweep()) {
            List<OptionalDouble> rates = load.requestRate().isEmpty()
                    ? List.of(OptionalDouble.empty())
                    : Lists.transform(load.requestRate(), OptionalDouble::of);
            List<OptionalInt> levels = load.concurrency().isEmpty()
                    ? List.of(load.requestRate().isEmpty() ? OptionalInt.of(USUAL_CONCURRENCY) : OptionalInt.empty())
                    : Lists.transform(load.concurrency(), OptionalInt::of);
            rates.forEach(rate ->
                    levels.forEach(level -> cells.add(new SweepPoint(cells.size() + 1, load, level, rate))));
        }
        return cells;
    }

    @Override
    public String name() {
        return "cell-" + number;
    }

    @Override
    public Map<String, String> labels() {
        Map<String, String> labels = new LinkedHashMap<>();
        labels.put(InferenceMetrics.INPUT_LEN, Integer.toString(load.inputLen()));
        labels.put(InferenceMetrics.OUTPUT_LEN, Integer.toString(load.outputLen()));
        concurrency.ifPresent(level -> labels.put(InferenceMetrics.CONCURRENCY, Integer.toString(level)));
        rate.ifPresent(perSecond -> labels.put(InferenceMetrics.REQUEST_RATE, Numbers.format(perSecond)));
        return labels;
    }

    /** Whether the metric has a meaning here. An answer of one token has no gaps between tokens. */
    public boolean yields(Metric metric) {
        if (metric.equals(InferenceMetrics.GOODPUT)) {
            return load.goodput().isPresent();
        }
        return InferenceMetrics.isOfCell(metric) && (load.outputLen() > 1 || !InferenceMetrics.isOfDecoding(metric));
    }

    public int requests() {
        return load.numPrompts()
                .orElse(
                        concurrency.isPresent()
                                ? PROMPTS_PER_SLOT * concurrency.getAsInt()
                                : Math.max(PROMPTS_PER_SLOT, (int) (SECONDS_OF_ARRIVALS * rate.orElse(0))));
    }
}
