package dev.cvs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.internal.shared.Durations;
import java.time.Duration;
import java.util.OptionalDouble;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({"4096,4096", "8GiB,8589934592", "16g,17179869184", "1.5 KiB,1536", "2MB,2000000", "7B,7", "1Mi,1048576"
    })
    void readsSizes(String text, long bytes) {
        assertThat(ByteSize.parse(text).bytes()).isEqualTo(bytes);
        assertThat(ByteSize.parse(new ByteSize(bytes).toString()).bytes()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "1.5", "8 bits", "99999999999TiB"})
    void refusesSizes(String text) {
        assertThatThrownBy(() -> ByteSize.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(text);
    }

    @ParameterizedTest
    @CsvSource({"250ms,250,250ms", "90s,90000,1m30s", "1h 30m,5400000,1h30m", "0.5d,43200000,12h"})
    void readsTimes(String text, long millis, String written) {
        assertThat(Durations.parse(text)).hasMillis(millis);
        assertThat(Durations.format(Duration.ofMillis(millis))).isEqualTo(written);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "90", "0s", "-5s", "5 minutes", "1h30", "99999d"})
    void refusesTimes(String text) {
        assertThatThrownBy(() -> Durations.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(text);
    }

    @ParameterizedTest
    @CsvSource({"1e3,1000", "-.5,-0.5", "nan,NaN", "-nan(ind),NaN", "-inf,-Infinity", "Infinity,Infinity"})
    void readsNumbers(String text, double value) {
        assertThat(Numbers.parse(text)).isEqualTo(OptionalDouble.of(value));
    }

    @ParameterizedTest
    @CsvSource({"3054539.603859532,3054540", "17179869184,17179869184", "0.1234567,0.123457", "2.0,2", "1e-7,0.0000001"
    })
    void writesNumbers(double value, String text) {
        assertThat(Numbers.format(value)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1,5", "3d", "0x10", "info", "1.2.3"})
    void doesNotGuessAtNumbers(String text) {
        assertThat(Numbers.parse(text)).isEmpty();
    }
}
