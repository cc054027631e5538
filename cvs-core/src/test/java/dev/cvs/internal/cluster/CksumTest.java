package dev.cvs.internal.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CksumTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 128, 70_000})
    void agreesWithTheRealProgram(int length) throws IOException {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        Cksum ours = new Cksum();
        Process real = new ProcessBuilder("cksum").start();

        try (OutputStream input = real.getOutputStream()) {
            for (int count : new int[] {length, length / 2}) {
                input.write(bytes, 0, count);
                ours.update(bytes, count);
            }
        }

        assertThat(ours.finish() + "\n")
                .isEqualTo(new String(real.getInputStream().readAllBytes(), US_ASCII));
    }
}
