package dev.cvs.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Optional;

/** Keeps the first so many bytes of a stream, and counts the rest. */
final class CappedBuffer {
    private static final byte[] NOTHING = new byte[0];

    private final int limit;
    private byte[] kept = NOTHING;
    private int size;
    private long total;

    CappedBuffer(int limit) {
        this.limit = limit;
    }

    synchronized void write(byte[] bytes, int offset, int length) {
        total += length;
        int count = Math.min(length, limit - size);
        if (size + count > kept.length) {
            kept = Arrays.copyOf(kept, (int) Math.min(limit, Math.max(size + count, 2L * kept.length)));
        }
        System.arraycopy(bytes, offset, kept, size, count);
        size += count;
    }

    synchronized byte[] bytes() {
        return Arrays.copyOf(kept, size);
    }

    synchronized String text() {
        return new String(kept, 0, size, UTF_8);
    }

    /** Says how much was dropped, if any was. */
    synchronized Optional<String> loss(String stream) {
        return total == size
                ? Optional.empty()
                : Optional.of(stream + " was cut: " + size + " of its " + total + " bytes were kept");
    }
}
