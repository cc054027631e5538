package dev.cvs.jobs.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Threshold;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlowDevicesTest {
    private static final Metric RATE = Metric.higher("rate", "", Measurement.DEVICE);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            650 640; 655 330           |
            650 40                     | n0 FAIL
            650 650; 40 40             | n1 FAIL, n1 FAIL
            650 650; 40 40; 40         | n1 ERROR, n1 ERROR, n2 ERROR
            650 40; 40; 40             | n0 FAIL, n1 ERROR, n2 ERROR
            40 40; 40 40               |
            """)
    void aDeviceFarBehindTheBestDoesNotPass(String rates, String expected) {
        List<Measurement> values = new ArrayList<>();
        List<String> nodes = Splitter.on("; ").splitToList(rates);
        for (int node = 0; node < nodes.size(); node++) {
            for (String rate : Splitter.on(' ').split(nodes.get(node))) {
                values.add(RATE.measured(Double.parseDouble(rate))
                        .on("n" + node)
                        .labelled(Map.of(Measurement.DEVICE, "gpu" + values.size())));
            }
        }

        assertThat(SlowDevices.among(values, Set.of("rate"), List.of()))
                .map(finding -> finding.node().orElseThrow() + " " + finding.verdict())
                .isEqualTo(expected == null ? List.of() : Splitter.on(", ").splitToList(expected));
        assertThat(SlowDevices.among(
                        values,
                        Set.of("rate"),
                        List.of(Threshold.on("rate").min(1).build())))
                .isEmpty();
    }
}
