package dev.cvs.burnin.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TwinComparisonTest {
    private static final Metric LINK = Metric.higher("a2a_link", "");
    private static final Metric SPEED = Metric.higher("gflops", "", Measurement.DEVICE);

    @ParameterizedTest
    @CsvSource({"n1 n2, PASS", "n1, FAIL"})
    void aRingIsAFaultBesideANodeWithAllItsLinks(String rings, Verdict verdict) {
        Outcome.Builder outcome = Outcome.builder()
                .addMeasurements(LINK.measured(1).on("n1"), LINK.measured(1).on("n2"));
        Splitter.on(' ')
                .split(rings)
                .forEach(node -> outcome.addFindings(
                        Finding.warning(GpuLinks.PARTLY_LINKED, "a ring").on(node)));

        assertThat(TwinComparison.addTo(outcome.build(), List.of()).findings())
                .extracting(Finding::verdict)
                .containsOnly(verdict);
    }

    @ParameterizedTest
    @CsvSource({"a, 1", "'a, b', 0"})
    void onlyGpusOfOneModelAreHeldToEachOther(String models, int findings) {
        Outcome outcome = Outcome.builder()
                .putFacts(ToolReader.GPU_MODELS, models)
                .addMeasurements(SPEED.measured(900).on("n1").labelled(Map.of(Measurement.DEVICE, "gpu0")))
                .addMeasurements(SPEED.measured(90).on("n2").labelled(Map.of(Measurement.DEVICE, "gpu0")))
                .build();

        assertThat(TwinComparison.addTo(outcome, List.of()).findings()).hasSize(findings);
    }
}
