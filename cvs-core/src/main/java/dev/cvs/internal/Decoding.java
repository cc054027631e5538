package dev.cvs.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Optional;
import java.util.zip.GZIPInputStream;

/** Undoes gzip, UTF-16 and UTF-32, which are told by a stream's first bytes, whatever its name. */
final class Decoding {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int HEAD_BYTES = 4;
    private static final int MAX_LAYERS = 3;
    private static final ImmutableMap<String, String> OTHER_PACKINGS = ImmutableMap.of(
            "fd377a58", "xz", "28b52ffd", "zstd", "425a6839", "bzip2", "504b0304", "zip", "04224d18", "lz4");

    private Decoding() {}

    static InputStream asUtf8(InputStream raw) throws IOException {
        InputStream packed = raw;
        for (int layer = 0; layer <= MAX_LAYERS; layer++) {
            PushbackInputStream in = new PushbackInputStream(packed, HEAD_BYTES);
            byte[] head = in.readNBytes(HEAD_BYTES);
            in.unread(head);
            String hex = HexFormat.of().formatHex(head);
            if (OTHER_PACKINGS.containsKey(hex)) {
                throw new IOException(
                        "it is packed with " + OTHER_PACKINGS.get(hex) + ", and only gzip is read; unpack it first");
            }
            if (!hex.startsWith("1f8b")) {
                return wideCharset(hex)
                        .<InputStream>map(charset -> new Utf8Stream(new InputStreamReader(in, charset)))
                        .orElse(in);
            }
            packed = new GZIPInputStream(new Unhurried(in), BUFFER_BYTES);
        }
        throw new IOException("it is gzipped more than " + MAX_LAYERS + " times");
    }

    /** By the byte order mark, or else by where the zeros of two plain characters stand. */
    private static Optional<Charset> wideCharset(String hex) {
        if (hex.equals("fffe0000") || hex.equals("0000feff")) {
            return Optional.of(Charset.forName("UTF-32"));
        }
        if (hex.matches("fffe.*|(?:(?!00)..00){2}")) {
            return Optional.of(StandardCharsets.UTF_16LE);
        }
        return hex.matches("feff.*|(?:00(?!00)..){2}") ? Optional.of(StandardCharsets.UTF_16BE) : Optional.empty();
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

    /** The characters of a reader, as UTF-8. */
    private static final class Utf8Stream extends InputStream {
        private final Reader reader;
        private final ByteArrayOutputStream encoded = new ByteArrayOutputStream();
        private final Writer encoder = new OutputStreamWriter(encoded, UTF_8);
        private final char[] chars = new char[BUFFER_BYTES];
        private ByteArrayInputStream ready = new ByteArrayInputStream(new byte[0]);

        Utf8Stream(Reader reader) {
            this.reader = reader;
        }

        @Override
        public int read() throws IOException {
            return refill().read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            return length == 0 ? 0 : refill().read(bytes, offset, length);
        }

        private InputStream refill() throws IOException {
            int count;
            while (ready.available() == 0 && (count = reader.read(chars)) > 0) {
                encoder.write(chars, 0, count);
                encoder.flush();
                ready = new ByteArrayInputStream(encoded.toByteArray());
                encoded.reset();
            }
            return ready;
        }
    }
}
