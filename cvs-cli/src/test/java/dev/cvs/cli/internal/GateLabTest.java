package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cvs.Shell;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The shipped gate in its places in the lab's Slurm. A file on the shared disk gives a node's GPU a fault. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class GateLabTest {

    private static final String GATE = "/mnt/gate/examples/vetting/";

    @BeforeAll
    static void install() throws IOException {
        Path home = Lab.folder().resolve("gate");
        Cli.file(Files.createDirectories(home.resolve("bin")), "nvidia-smi", """
                #!/bin/sh
                fault=$(cat /mnt/gate/fault.$(hostname) 2>/dev/null)
                [ "$fault" != driver ] || { echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18; }
                echo "Attached GPUs : 8"
                for gpu in 0 1 2 3 4 5 6 7; do
                  [ $fault$gpu = hot5 ] && heat=99 || heat=30
                  [ "$fault" = busy ] && used=60000 || used=0
                  printf 'GPU 00000000:1%s:00.0\\n  Temperature\\n    GPU Current Temp : %s C\\n' $gpu $heat
                  printf '  FB Memory Usage\\n    Total : 80000 MiB\\n    Used : %s MiB\\n' $used
                done
                """);
        Lab.run(List.of(
                "cp",
                "-r",
                Cli.ROOT.resolve("examples/vetting").toString(),
                Files.createDirectories(home.resolve("examples")).toString()));
        Lab.on("lab0", "ln -sf " + Lab.cvs() + " /mnt/gate/bin/cvs; chmod -R a+rx /mnt/gate");
        Cli.file(home, "conf", "PATH=/mnt/gate/bin:$PATH evidence=/mnt/gate/evidence\n");
        Lab.NODES.forEach(node -> Lab.on(node, "mkdir -p /etc/cvs; ln -sf /mnt/gate/conf /etc/cvs/gate.conf"));
    }

    @AfterEach
    void restore() {
        Lab.on("lab0", "scancel -u root; while [ -n \"$(squeue -h)\" ]; do sleep 0.2; done; rm -f /mnt/gate/fault.*");
        configure();
        Lab.on("lab0", "for node in $(sinfo -hN -t drain -o %N); do scontrol update nodename=$node state=resume; done");
        Lab.awaitIdleSlurm();
    }

    @AfterAll
    static void remove() {
        Lab.NODES.forEach(node -> Lab.on(node, "rm -r /etc/cvs"));
        Lab.on("lab0", "rm -r /mnt/gate");
    }

    private static void configure(String... lines) {
        String script = "sed -i '/^# gate/,$d' /etc/slurm/slurm.conf; printf '%s\\n' '# gate' "
                + Shell.join(List.of(lines)) + " >>/etc/slurm/slurm.conf";
        Lab.NODES.forEach(node -> Lab.on(node, script));
        Lab.on("lab0", script + "; scontrol reconfigure; until sinfo >/dev/null 2>&1; do sleep 0.2; done; sleep 1");
    }

    private static void give(String node, String fault) {
        Cli.file(Lab.folder(), "gate/fault." + node, fault);
    }

    private static String reason(String node) {
        return Lab.on("lab0", "sinfo -hN -n " + node + " -o %E").strip();
    }

    private static void awaitReason(String node, String part) {
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(reason(node)).contains(part));
    }

    private static boolean runsAJob(String node) {
        return Lab.on("lab0", "timeout 100 srun -I60 -w " + node + " echo it ran 2>&1; true")
                .contains("it ran");
    }

    @Test
    void aNodeGoesFromAFaultThroughADrainAndABundleBackIntoService() throws IOException {
        assertThat(Lab.on("lab1", GATE + "gate.sh self-test")).contains("The gate works");
        Lab.on("lab0", "scontrol update nodename=lab2 state=drain reason='new cables'");
        give("lab1", "hot");
        configure("Prolog=" + GATE + "prolog.sh", "PrologFlags=Alloc");

        assertThat(runsAJob("lab1")).isFalse();
        String reason = reason("lab1");
        assertThat(reason)
                .startsWith("cvs: GPU 5 (0000:15:00) is at 99 C")
                .contains("[node:health/gpu] see /mnt/gate/evidence/lab1.runs/");
        String bundle = Lab.on("lab1", Lab.cvs() + " report --bundle lab1 " + reason.replaceFirst(".* see ", ""))
                .strip();
        try (ZipFile zip = new ZipFile(bundle.replace("/mnt", Lab.folder().toString()))) {
            assertThat(zip.stream().map(ZipEntry::getName))
                    .contains("result.json")
                    .anyMatch(name -> name.contains("nvidia-smi"));
        }

        give("lab1", "");
        configure(
                "Prolog=" + GATE + "prolog.sh",
                "PrologFlags=Alloc",
                "HealthCheckProgram=" + GATE + "healthcheck.sh",
                "HealthCheckInterval=30");
        awaitReason("lab1", "none");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Files.exists(Lab.folder().resolve("gate/evidence/lab2/.passed")));
        assertThat(runsAJob("lab1")).isTrue();
        assertThat(reason("lab2")).isEqualTo("new cables");
    }

    @Test
    void noJobStartsOnANodeThatWasNotCheckedAndABrokenGateIsNamedAsSuch() throws IOException {
        configure("Prolog=" + GATE + "prolog.sh", "PrologFlags=Alloc");
        give("lab1", "driver");
        assertThat(runsAJob("lab1")).isFalse();
        assertThat(reason("lab1")).contains("Driver/library version mismatch");

        Lab.on("lab2", "rm /etc/cvs/gate.conf; echo cvs=/nowhere >/etc/cvs/gate.conf");
        try {
            assertThat(runsAJob("lab2")).isFalse();
            assertThat(reason("lab2")).contains("the gate is broken, not the node", "/nowhere");
            assertThat(Lab.on("lab2", "! " + GATE + "gate.sh self-test"))
                    .contains("Self-test failed: the gate is broken");
        } finally {
            Lab.on("lab2", "ln -sf /mnt/gate/conf /etc/cvs/gate.conf");
        }
    }

    @Test
    void theEpilogLeavesABusyNodeAloneAndDrainsNoMoreThanTheCap() {
        configure("Epilog=" + GATE + "epilog.sh");
        give("lab1", "busy");
        give("lab2", "hot");
        give("lab3", "hot");
        Lab.on(
                "lab0",
                "sbatch -Q -w lab1 -o /dev/null --wrap 'sleep 600'; until [ -n \"$(squeue -ht r)\" ]; do sleep 0.2; done");

        Lab.on("lab0", "srun -Q -w 'lab[1-3]' true; while [ -n \"$(squeue -ht cg)\" ]; do sleep 0.2; done");

        assertThat(RunResult.read(Lab.folder().resolve("gate/evidence/lab1")).verdict())
                .isEqualTo(Verdict.PASS);
        assertThat(Stream.of("lab1", "lab2", "lab3").map(GateLabTest::reason).filter(reason -> !reason.equals("none")))
                .singleElement()
                .asString()
                .contains("99 C");
        give("lab1", "");
    }
}
