package dev.cvs.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPOutputStream;

/** The ways in which editors, terminals and other systems save a text. None may change what it says. */
enum Saving {
    PLAIN,
    BOM,
    CRLF,
    CR,
    UTF16_WITH_BOM,
    TRAILING_BLANKS,
    BLANK_LINES,
    NO_FINAL_NEWLINE,
    COLOURS,
    GZIP,
    LATIN1_REMARK;

    byte[] of(String text) {
        return switch (this) {
            case PLAIN -> text.getBytes(UTF_8);
            case BOM -> PLAIN.of("\uFEFF" + text);
            case CRLF -> PLAIN.of(text.replace("\n", "\r\n"));
            case CR -> PLAIN.of(text.replace("\n", "\r"));
            case UTF16_WITH_BOM -> ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(StandardCharsets.UTF_16LE);
            case TRAILING_BLANKS -> PLAIN.of(text.replace("\n", " \t \n"));
            case BLANK_LINES -> PLAIN.of("\n \n" + text.replaceAll("\n(?=\\S)", "\n\n") + "\n\n");
            case NO_FINAL_NEWLINE -> PLAIN.of(text.stripTrailing());
            case COLOURS -> PLAIN.of(text.replaceAll("(?m)^.+$", "\033[1;32m$0\033[0m"));
            case GZIP -> gzip(PLAIN.of(text));
            case LATIN1_REMARK -> Bytes.concat("# für später\n".getBytes(StandardCharsets.ISO_8859_1), PLAIN.of(text));
        };
    }

    private static byte[] gzip(byte[] bytes) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return packed.toByteArray();
    }
}
