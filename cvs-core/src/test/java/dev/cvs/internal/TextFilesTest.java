package dev.cvs.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.cvs.internal.shared.TextFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextFilesTest {
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void readsEveryUnicodeEncodingPackedOrNot(String charset) throws IOException {
        byte[] bytes = "\uFEFFü 🙂\r\nb".getBytes(charset);
        assertThat(lines(new ByteArrayInputStream(bytes))).containsExactly("ü 🙂", "b");
        assertThat(lines(new ByteArrayInputStream(gzip(bytes)))).containsExactly("ü 🙂", "b");
    }

    @Test
    void aGzipMemberThatComesLateOnAPipeIsNotLost() throws IOException {
        InputStream pipe = new SequenceInputStream(
                new ByteArrayInputStream(gzip("done\n".getBytes(UTF_8))),
                new ByteArrayInputStream(gzip("crashed\n".getBytes(UTF_8))));
        assertThat(lines(pipe)).containsExactly("done", "crashed");
    }

    @Test
    void namesWhatItCannotUnpack() throws IOException {
        byte[] packed = gzip("some text\n".getBytes(UTF_8));
        assertThat(refusal(Arrays.copyOf(packed, packed.length - 3))).contains("cut short");
        assertThat(refusal(HexFormat.of().parseHex("28b52ffd00"))).contains("zstd");
    }

    private static String refusal(byte[] bytes) {
        return TextFiles.reason(catchThrowableOfType(IOException.class, () -> lines(new ByteArrayInputStream(bytes))));
    }

    private static List<String> lines(InputStream in) throws IOException {
        List<String> lines = new ArrayList<>();
        TextFiles.forEachLine("f", in, line -> lines.add(line.text()));
        return lines;
    }

    private static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }
}
