package dev.cvs.internal.cluster;

import java.util.zip.CRC32;

/** What POSIX {@code cksum} prints for a stream. It is CRC-32 with every bit order reversed, so the JDK's fast one does the work. */
final class Cksum {
    private static final byte[] REVERSED = new byte[256];

    static {
        for (int value = 0; value < REVERSED.length; value++) {
            REVERSED[value] = (byte) (Integer.reverse(value) >>> 24);
        }
    }

    private final CRC32 crc = new CRC32();
    private long length;

    Cksum() {
        // These take the register from all ones, where CRC32 starts, to zero.
        crc.update(new byte[] {-1, -1, -1, -1});
    }

    void update(byte[] bytes, int count) {
        byte[] reversed = new byte[count];
        for (int index = 0; index < count; index++) {
            reversed[index] = REVERSED[bytes[index] & 0xff];
        }
        crc.update(reversed);
        length += count;
    }

    /** The checksum and the length. It can be asked for once. */
    String finish() {
        for (long rest = length; rest != 0; rest >>>= 8) {
            crc.update(REVERSED[(int) (rest & 0xff)]);
        }
        return Integer.toUnsignedString(Integer.reverse((int) crc.getValue())) + " " + length;
    }
}
