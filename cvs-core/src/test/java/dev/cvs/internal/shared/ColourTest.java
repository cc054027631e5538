package dev.cvs.internal.shared;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColourTest {
    @ParameterizedTest
    @CsvSource({
        "'^[1;32ma^[mb^[38:5:1m', ab",
        "'^[31ma^[2Kb', ab",
        "'a^[31', a31",
        "'a^', a^",
        "'^[0m', ''",
        "'é^[1m中', é中"
    })
    void colourCodesAloneAndAmongOtherEscapesAreRemoved(String line, String plain) {
        assertThat(LineSplitter.split("log", line.replace('^', '\033')).get(0).text())
                .isEqualTo(plain.replace('^', '\033'));
    }
}
