package dev.cvs.health;

import static dev.cvs.health.Machines.lines;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** The real ipmitool, which asks OpenIPMI's simulated BMC on the loopback. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class BmcLabTest {
    /** Sets the clock, and logs the event. */
    private static final String MEMORY_ERROR =
            "ipmitool raw 0x0a 0x49 0 0 0 0x6b; ipmitool raw 0x0a 0x44 0 0 2 0 0 0 0 0x20 0 4 0x0c 0x53 0x6f 1 0xff 0xff";

    @TempDir
    Path folder;

    private Process simulator;

    @AfterEach
    void stop() throws InterruptedException {
        simulator.destroyForcibly().waitFor();
    }

    @Test
    void aHealthyMachinePasses() throws Exception {
        JobResult result = machine("").check("{checks: bmc}");

        assertThat(lines(result.findings())).isEmpty();
        assertThat(result.measurements()).extracting(Measurement::value).containsExactly(5.0, 1.0);
    }

    @Test
    void eachFaultyPartIsNamedUnlessItIsIgnored() throws Exception {
        Machines machine = machine("""
                sensor_set_value 0x20 0 1 2 0
                sensor_set_value 0x20 0 2 75 0
                sensor_set_bit 0x20 0 3 1 1 0
                sensor_set_bit_clr_rest 0x20 0 4 1 1 0
                sensor_set_bit 0x20 0 5 0 1 0
                """);

        assertThat(lines(machine.check("{checks: bmc}").findings()))
                .map(line -> line.replaceFirst("; action.*", ""))
                .containsExactly(
                        "n1 FAIL the sensor Fan1 reads 200 RPM, past its lower critical limit",
                        "n1 warning the sensor Inlet reads 75 degrees C, past its upper non-critical limit",
                        "n1 FAIL the sensor PSU1 reads Failure detected",
                        "n1 FAIL the sensor Fans reads Redundancy Lost",
                        "n1 FAIL the sensor Battery reads Low");
        assertThat(machine.check("{checks: bmc, bmc: {ignore: [Fan1, PSU1, Fans, Battery]}}")
                        .verdict())
                .isEqualTo(Verdict.PASS);
    }

    @Test
    void anUncorrectedErrorCountsUntilTheNextBoot() throws Exception {
        Machines machine = machine("");
        assertThat(machine.check("{checks: script, script: {name: event, run: '" + MEMORY_ERROR + "'}}")
                        .findings())
                .isEmpty();

        assertThat(lines(machine.check("{checks: bmc}").findings()))
                .singleElement()
                .asString()
                .startsWith("n1 FAIL the BMC logged Memory #0x53: Uncorrectable ECC");
        machine.file("n1", "proc/uptime", "0.00 0.00");
        assertThat(machine.check("{checks: bmc}").findings()).isEmpty();
    }

    private Machines machine(String changes) throws Exception {
        int port;
        try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Files.writeString(folder.resolve("lan.conf"), """
                name "bmc"
                set_working_mc 0x20
                startlan 1
                addr 127.0.0.1 %d
                priv_limit admin
                allowed_auths_user md5
                allowed_auths_admin md5
                endlan
                user 2 true "cvs" "cvs" admin 10 md5
                """.formatted(port));
        Files.writeString(
                folder.resolve("bmc.emu"),
                String.join(
                        "\n",
                        "mc_setbmc 0x20",
                        "mc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02",
                        "sel_enable 0x20 100 0x0a",
                        analogue(1, "Fan1", 0x04, 18, 100, "0 0 0 1 5 10", "000111", 80),
                        analogue(2, "Inlet", 0x01, 1, 1, "90 80 70 0 0 0", "111000", 25),
                        discrete(3, "PSU1", 0x08, 0x6f, 0),
                        discrete(4, "Fans", 0x04, 0x0b, 0),
                        discrete(5, "Battery", 0x29, 0x6f, 2),
                        changes + "mc_enable 0x20\n"));
        simulator = new ProcessBuilder("ipmi_sim", "-n", "-p", "-c", "lan.conf", "-f", "bmc.emu", "-s", ".")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("simulator.log").toFile())
                .start();
        // ipmitool asks again until the simulator listens.
        return new Machines(folder, "n1")
                .file("n1", "dev/ipmi0", "")
                .tool(
                        "n1",
                        "ipmitool",
                        "exec /usr/bin/ipmitool -I lan -H 127.0.0.1 -p " + port + " -U cvs -P cvs \"$@\"");
    }

    /** A full sensor record. The limits run from the upper non-recoverable to the lower non-critical one. */
    private static String analogue(
            int number, String name, int type, int unit, int factor, String limits, String used, int value) {
        String body = "%d 1 0xff 0x7f 0xff 0x7f 0x3f 0x3f 0 %d 0 0 %d 0 0 0 0 0 0 0 0 0 0xff 0 %s 0 0 0 0 0"
                .formatted(type, unit, factor, limits);
        return sensor(number, name, 1, type, 1, body)
                + "sensor_set_threshold 0x20 0 %d settable %s %s\n".formatted(number, used, limits)
                + "sensor_set_value 0x20 0 %d %d 0".formatted(number, value);
    }

    /** A compact sensor record, with one state set. */
    private static String discrete(int number, String name, int type, int reading, int state) {
        return sensor(
                        number,
                        name,
                        2,
                        type,
                        reading,
                        "%d %d 0xff 0x7f 0xff 0x7f 0xff 0x7f 0xc0 0 0 0 0 0 0 0 0 0 0".formatted(type, reading))
                + "sensor_set_bit 0x20 0 %d %d 1 0".formatted(number, state);
    }

    private static String sensor(int number, String name, int form, int type, int reading, String body) {
        String bytes = "0x20 0 %d 7 1 0x67 0x68 %s %d %s"
                .formatted(
                        number,
                        body,
                        0xc0 + name.length(),
                        name.chars().mapToObj(String::valueOf).collect(joining(" ")));
        return "sensor_add 0x20 0 %d %d %d\n".formatted(number, type, reading)
                + "sensor_set_event_support 0x20 0 %d enable scanning per-state %2$s %2$s %2$s %2$s\n"
                        .formatted(number, "0".repeat(15))
                + "main_sdr_add 0x20 0 0 0x51 %d %d %s\n"
                        .formatted(form, Splitter.on(' ').splitToList(bytes).size(), bytes);
    }
}
