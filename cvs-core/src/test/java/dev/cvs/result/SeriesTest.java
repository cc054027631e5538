package dev.cvs.result;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SeriesTest {
    private final Series.Recorder recorder = new Series.Recorder("loss", "", "step");

    @Test
    void aShortSeriesKeepsEveryFinitePoint() {
        assertThat(recorder.series()).isEmpty();
        List.of(3.0, Double.NaN, 3.0, 1.0).forEach(value -> recorder.add(value, value));

        assertThat(recorder.series().orElseThrow().y()).containsExactly(3.0, 3.0, 1.0);
    }

    @ParameterizedTest
    @ValueSource(ints = {251, 500, 501, 1000, 128_001})
    void aLongSeriesKeepsItsEndsAndItsSpikes(int length) {
        for (int x = 0; x < length; x++) {
            recorder.add(x, x == 77 ? 9 : x == 78 ? -9 : Math.sin(x));
        }

        Series series = recorder.series().orElseThrow();

        assertThat(series.x())
                .hasSizeBetween(200, Series.Recorder.MAX_POINTS)
                .isSorted()
                .startsWith(0.0)
                .endsWith(length - 1.0);
        assertThat(series.y()).contains(9.0, -9.0);
    }
}
