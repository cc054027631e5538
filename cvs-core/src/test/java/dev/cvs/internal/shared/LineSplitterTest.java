package dev.cvs.internal.shared;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.cvs.log.LogLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class LineSplitterTest {
    @Test
    void numbersLinesAsGrepDoesAndCleansThem() {
        assertThat(LineSplitter.split("f", "\uFEFFone\r\n\n10%\r20%\r\n\033[1;31mred\033[0m\nlast"))
                .extracting(LogLine::line, LogLine::text)
                .containsExactly(
                        tuple(1L, "one"),
                        tuple(2L, ""),
                        tuple(3L, "10%"),
                        tuple(3L, "20%"),
                        tuple(4L, "red"),
                        tuple(5L, "last"));
    }

    @Test
    void anEndlessLineArrivesInPiecesWithNothingLost() {
        assertThat(LineSplitter.split("f", "x".repeat(LineSplitter.MAX_LINE_BYTES + 3) + "\ny"))
                .extracting(LogLine::line, line -> line.text().length())
                .containsExactly(tuple(1L, LineSplitter.MAX_LINE_BYTES), tuple(1L, 3), tuple(2L, 1));
    }

    @Property(seed = "1")
    void chunksDoNotMatter(@ForAll("texts") String text, @ForAll long seed) {
        byte[] bytes = text.getBytes(UTF_8);
        Random random = new Random(seed);
        List<LogLine> lines = new ArrayList<>();
        LineSplitter splitter = new LineSplitter("f", lines::add);
        int at = 0;
        while (at < bytes.length) {
            int count = Math.min(random.nextInt(4), bytes.length - at);
            splitter.accept(bytes, at, count);
            at += count;
        }
        splitter.finish();

        assertThat(lines).isEqualTo(LineSplitter.split("f", text));
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.strings().withChars("a\r\n\033[mü€").ofMaxLength(40);
    }
}
