package dev.cvs.ssh.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

/** Finds the end of a probe's output, however it is cut into packets: a NUL, a random token, and three digits. */
final class ProbeEndMarker {
    private static final int DIGITS = 3;

    /** Takes the output that comes before the end. */
    interface Sink {
        void write(byte[] bytes, int offset, int length);
    }

    private final byte[] mark;
    private int matched;
    private int number;

    ProbeEndMarker(String token) {
        mark = ("\0" + token).getBytes(US_ASCII);
    }

    void scan(byte[] bytes, int offset, int length, Sink sink) {
        int end = offset + length;
        int position = offset;
        while (position < end && !reached()) {
            if (matched >= mark.length) {
                number = number * 10 + (bytes[position++] - '0');
                matched++;
            } else if (bytes[position] == mark[matched]) {
                position++;
                matched++;
            } else if (matched > 0) {
                // The mark has only one NUL, so a false start cannot overlap a true one.
                sink.write(mark, 0, matched);
                matched = 0;
            } else {
                int start = position;
                while (position < end && bytes[position] != 0) {
                    position++;
                }
                sink.write(bytes, start, position - start);
            }
        }
    }

    boolean reached() {
        return matched == mark.length + DIGITS;
    }

    /** Makes ready for the next frame, and returns this one's number. */
    int reset() {
        int found = number;
        matched = 0;
        number = 0;
        return found;
    }
}
