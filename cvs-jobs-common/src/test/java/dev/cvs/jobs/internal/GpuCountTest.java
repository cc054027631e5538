package dev.cvs.jobs.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuCountTest {
    @ParameterizedTest
    @CsvSource({
        "4 4, , ''",
        "6 6, 6, ''",
        // The best node is the mark, however few are like it.
        "7 8 7, , n1:FAIL n3:FAIL",
        "7 7, , n1:ERROR n2:ERROR",
        "7, , n1:ERROR",
        "7, 8, n1:FAIL",
        // It may be another model, unless the user says otherwise.
        "8 4, , n2:ERROR",
        "8 4, 8, n2:FAIL",
        "4 4, 8, n1:ERROR n2:ERROR",
        // We may only be blind.
        "8 0, , n2:ERROR",
        "0 0, , n1:ERROR n2:ERROR"
    })
    void onlyANodeThatHasLostGpusFails(String counts, Integer given, String verdicts) {
        Map<String, Integer> found = new LinkedHashMap<>();
        Splitter.on(' ').split(counts).forEach(count -> found.put("n" + (found.size() + 1), Integer.valueOf(count)));

        GpuCount count = GpuCount.of(found, given == null ? OptionalInt.empty() : OptionalInt.of(given), "gpus");

        assertThat(count.findings().stream()
                        .map(finding -> finding.node().orElseThrow() + ":" + finding.verdict())
                        .collect(joining(" ")))
                .isEqualTo(verdicts);
        if (verdicts.isEmpty()) {
            assertThat(found.values()).containsOnly(count.perNode());
        }
    }
}
