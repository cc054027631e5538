package dev.cvs.internal.judge;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.cvs.internal.config.KeyValueBinder;
import dev.cvs.job.Outcome;
import dev.cvs.result.JobResult;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class ThresholdPropertiesTest {
    private static final Metric RATE = new Metric("rate", "", Metric.Better.HIGHER, List.of(), false);

    @Property(seed = "1", tries = 300)
    void aNodePassesOnlyWithAFiniteValueWithinItsBounds(
            @ForAll("values") List<Double> values, @ForAll("bounds") double one, @ForAll("bounds") double other) {
        double min = Math.min(one, other);
        double max = Math.max(one, other);
        JobResult job = judge(
                values, values.size(), Threshold.on("rate").min(min).max(max).build());
        for (int node = 0; node < values.size(); node++) {
            double value = values.get(node);
            assertThat(job.nodes().get("n" + node))
                    .isEqualTo(value >= min && value <= max ? Verdict.PASS : Verdict.FAIL);
        }
    }

    @Property(seed = "1", tries = 100)
    void aNodeWithNoValueNeverPasses(@ForAll("values") List<Double> values) {
        JobResult job = judge(values, values.size() + 1, Threshold.on("rate").build());
        assertThat(job.nodes().get("n" + values.size())).isEqualTo(Verdict.ERROR);
        assertThat(job.verdict()).isNotEqualTo(Verdict.PASS);
    }

    @Property(seed = "1", tries = 300)
    void onlyTheSlowNodeIsAnOutlier(
            @ForAll @Size(min = 2, max = 9) List<@DoubleRange(min = 95, max = 500) Double> spread,
            @ForAll @IntRange(max = 9) int place,
            @ForAll @IntRange(min = -20, max = 20) int scale) {
        List<Double> values = new ArrayList<>(spread.stream()
                .map(value -> Math.scalb(Math.min(value, 105), scale))
                .toList());
        int slow = place % (values.size() + 1);
        values.add(slow, Math.scalb(70.0, scale));
        JobResult job = judge(
                values,
                values.size(),
                Threshold.on("rate").outlier(Percent.parse("25%")).build());
        assertThat(Maps.filterValues(job.nodes(), verdict -> verdict != Verdict.PASS))
                .isEqualTo(Map.of("n" + slow, Verdict.FAIL));
    }

    @Property(seed = "1", tries = 100)
    void aBoundIsReadBackExactly(@ForAll long bits) {
        double bound = Double.longBitsToDouble(bits * 0x9E3779B97F4A7C15L);
        Assume.that(Double.isFinite(bound));
        assertThat(KeyValueBinder.bind(Threshold.class, Map.of("metric", "rate", "min", " " + bound + " "))
                        .min())
                .hasValue(bound);
    }

    @Provide
    Arbitrary<Double> bounds() {
        return Arbitraries.of(-1e300, -1.0, 0.0, 0.1, Math.nextUp(0.1), 0.3, 0.1 + 0.2, 1e300);
    }

    @Provide
    Arbitrary<List<Double>> values() {
        return Arbitraries.oneOf(
                        bounds(), Arbitraries.of(Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0))
                .list()
                .ofMaxSize(6);
    }

    private static JobResult judge(List<Double> values, int nodeCount, Threshold threshold) {
        List<String> nodes =
                IntStream.range(0, nodeCount).mapToObj(node -> "n" + node).toList();
        Outcome.Builder outcome = Outcome.builder().addAllChecked(nodes);
        for (int node = 0; node < values.size(); node++) {
            outcome.addMeasurements(RATE.measured(values.get(node)).on(nodes.get(node)));
        }
        return Verdicts.job(nodes, outcome.build(), List.of(RATE), List.of(threshold))
                .name("job")
                .type("test")
                .started(Instant.EPOCH)
                .seconds(0)
                .build();
    }
}
