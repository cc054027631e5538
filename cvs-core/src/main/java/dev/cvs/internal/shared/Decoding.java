package dev.cvs.internal.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** Unpacks gzip, whatever the file's name, and honours a byte order mark. Text without one is UTF-8. */
final class Decoding {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int HEAD_BYTES = 4;
    private static final ImmutableMap<String, String> OTHER_PACKINGS = ImmutableMap.of(
            "fd377a58", "xz", "28b52ffd", "zstd", "425a6839", "bzip2", "504b0304", "zip", "04224d18", "lz4");

    private Decoding() {}

    static InputStream asUtf8(InputStream raw) throws IOException {
        PushbackInputStream in = new PushbackInputStream(raw, HEAD_BYTES);
        byte[] head = in.readNBytes(HEAD_BYTES);
        in.unread(head);
        String hex = HexFormat.of().formatHex(head);
        if (OTHER_PACKINGS.containsKey(hex)) {
            throw new IOException(
                    "it is packed with " + OTHER_PACKINGS.get(hex) + ", and only gzip is read; unpack it first");
        }
        BOMInputStream text = BOMInputStream.builder()
                .setInputStream(hex.startsWith("1f8b") ? new GZIPInputStream(new Unhurried(in), BUFFER_BYTES) : in)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE, ByteOrderMark.UTF_32LE, ByteOrderMark.UTF_32BE)
                .get();
        return text.hasBOM()
                ? ReaderInputStream.builder()
                        .setReader(new InputStreamReader(text, text.getBOMCharsetName()))
                        .setCharset(UTF_8)
                        .get()
                : text;
    }

    /** The JDK looks for a further gzip member only if bytes are waiting, so a slow pipe would lose the rest of a log. */
    private static final class Unhurried extends FilterInputStream {
        Unhurried(InputStream in) {
            super(in);
        }

        @Override
        public int available() {
            return 1;
        }
    }
}
