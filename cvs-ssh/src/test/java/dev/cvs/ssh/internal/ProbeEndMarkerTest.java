package dev.cvs.ssh.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProbeEndMarkerTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5, 100})
    void findsTheEndHoweverThePacketsFallAndPassesNearMissesOn(int packet) {
        byte[] stream = "a\0to\0\0tokeX\0token137".getBytes(UTF_8);
        ProbeEndMarker end = new ProbeEndMarker("token");
        ByteArrayOutputStream output = new ByteArrayOutputStream();

        for (int at = 0; at < stream.length; at += packet) {
            assertThat(end.reached()).isFalse();
            end.scan(stream, at, Math.min(packet, stream.length - at), output::write);
        }

        assertThat(output.toString(UTF_8)).isEqualTo("a\0to\0\0tokeX");
        assertThat(end.reached()).isTrue();
        assertThat(end.reset()).isEqualTo(137);
    }
}
