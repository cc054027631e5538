package dev.cvs.health;

import static dev.cvs.health.Machines.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On the local back end, with real processes. */
class HealthJobTest {
    @TempDir
    Path folder;

    /** A check from another jar. */
    public static final class Motd implements Check {
        private static final Metric LINES = Metric.neutral("motd_lines", "");

        @Override
        public String name() {
            return "motd";
        }

        @Override
        public String description() {
            return "Counts lines, or misbehaves.";
        }

        @Override
        public List<Metric> metrics() {
            return List.of(LINES);
        }

        @Override
        public List<Probe> probes(HealthConfig config) {
            return List.of(Probe.of("motd", config.options().get("motd").get("run")));
        }

        @Override
        public void judge(Inspection node) {
            node.output("motd")
                    .filter(lines -> !lines.isEmpty())
                    .ifPresent(lines -> node.measure(
                            LINES.measured(Integer.parseInt(lines.get(0).text()))));
        }
    }

    private Suite suite(String config) throws IOException {
        return Suite.read(
                Files.writeString(folder.resolve("suite.yaml"), "jobs: [{type: health, config: " + config + "}]"));
    }

    private JobResult run(String config) throws IOException {
        try (Orchestrator here = Orchestrator.open(Cluster.local())) {
            return SuiteRunner.on(here)
                    .withRunFolder(Files.createTempDirectory(folder, "run"))
                    .run(suite(config))
                    .jobs()
                    .get(0);
        }
    }

    @Test
    void aHungCommandCostsOnlyItselfAndIsEnded() throws IOException {
        String marked = "600." + ProcessHandle.current().pid();
        JobResult result = run("""
                {checks: script, script: [{name: stuck, run: 'trap "" TERM; sleep %s & wait', timeout: 1s},
                  {name: forged, run: 'echo .1x:0; echo .end:; printf "no licence" >&2; exit 3'},
                  {name: lacking, run: no-such-program},
                  {name: fine, run: 'test $# = 0'}]}""".formatted(marked));

        assertThat(lines(result.findings()))
                .containsExactly(
                        "localhost FAIL stuck did not answer within 1s",
                        "localhost FAIL forged exited with 3: no licence",
                        "localhost ERROR lacking: no-such-program: command not found");
        assertThat(result.findings().get(1).evidence().orElseThrow().file())
                .isEqualTo("health/localhost.script.forged.err");
        assertThat(ProcessHandle.allProcesses())
                .noneMatch(process -> process.info().commandLine().orElse("").endsWith("sleep " + marked));
    }

    @Test
    void theQuickChecksAreOneRoundTripAndALostNodeSparesTheOthers() {
        Machines machines = new Machines(folder, "n[1-2]").printing("n1", "nvidia-smi", Smi.nvidia(30));
        machines.cluster.cutOff("n2", Duration.ZERO);

        JobResult result = machines.check("{checks: [gpu, platform], optional: [rdma, kernel-log]}");

        assertThat(result.nodes().values()).containsExactly(Verdict.PASS, Verdict.ERROR);
        assertThat(machines.cluster.commands())
                .filteredOn(command -> command.node().equals("n1"))
                .hasSize(1);
    }

    @Test
    void anAnswerThatIsCutIsAnError() throws IOException {
        FakeOrchestrator cluster = FakeOrchestrator.of("n1").reply("", FakeReply.printing(".0x:0\n"));

        assertThat(lines(cluster.runner()
                        .run(suite("{checks: script, script: {name: a, run: 'true'}}"))
                        .jobs()
                        .get(0)
                        .findings()))
                .containsExactly("n1 ERROR the answer of the checks is not whole");
    }

    @Test
    void checksThisHost() throws IOException {
        assertThat(run("{checks: host, host: {mounts: /proc, min_free: {/: 1B}, min_shm: 1B}}")
                        .verdict())
                .isEqualTo(Verdict.PASS);

        JobResult result = run(
                "{checks: host, host: {mounts: '%s', min_free: {/: 900TiB, /no/such: 1B}, min_shm: 900TiB, tools: no-such}}"
                        .formatted(folder));

        assertThat(result.findings())
                .extracting(Finding::code)
                .containsExactly("disk", "disk", "mount", "missing-tool", "shm");
    }

    @Test
    void aDryRunHasALineForEachCommand() throws IOException {
        HealthConfig config = HealthConfig.builder()
                .addChecks("gpu", "kernel-log", "platform", "host", "rdma", "nic-counters", "gpu-compute")
                .addScript(new HealthConfig.Script("mine", "cd /scratch\ntouch probe\n", Optional.empty()))
                .build();

        List<String> plan = new HealthJobFactory()
                .plan(config, Node.list("n1"))
                .get("n1")
                .lines()
                .toList();

        assertThat(plan)
                .hasSizeLessThan(35)
                .allMatch(line -> line.length() < 80)
                .containsSubsequence("gpu: nvidia-smi -q", "host: stat -f /tmp", "script: cd /scratch", "  touch probe")
                .containsSequence("# then alone", "gpu-compute: python3 matmul.py gpu 4096");
    }

    @Test
    void aLimitThatNothingCouldMissOrMeetIsRefused() {
        assertThatThrownBy(
                        () -> HealthConfig.builder().checkTimeout(Duration.ZERO).build())
                .hasMessageContaining("check_timeout");
        assertThatThrownBy(() -> Probe.of("a", "b").withTimeout(Duration.ZERO)).hasMessageContaining("timeout");
        assertThatThrownBy(() -> KernelLogConfig.builder().since(Duration.ZERO).build())
                .hasMessageContaining("since");
        assertThatThrownBy(() -> GpuConfig.builder().maxTemperature(Double.NaN).build())
                .hasMessageContaining("max_temperature");
        assertThatThrownBy(() -> GpuConfig.builder()
                        .maxMemoryTemperature(Double.POSITIVE_INFINITY)
                        .build())
                .hasMessageContaining("max_memory_temperature");
        assertThatThrownBy(
                        () -> GpuComputeConfig.builder().minTflops(Double.NaN).build())
                .hasMessageContaining("min_tflops");
        assertThatThrownBy(() -> Saved.text(folder, Smi.nvidia(30), "gpu", "options.gpu.count=8"))
                .hasMessageContaining("takes none");
        assertThatThrownBy(() -> Saved.text(folder, Smi.nvidia(30), "gpu", "options.motd.run=a"))
                .hasMessageContaining("would not apply");
    }

    @Test
    void withNothingNamedANodeNeedsNoRdmaButAllElse() {
        JobResult result = new Machines(folder, "n1").check("{}");

        assertThat(result.findings())
                .extracting(finding -> finding.labels().get("check") + " " + finding.verdict())
                .containsOnly("gpu ERROR", "host ERROR", "kernel-log ERROR", "rdma PASS", "bmc PASS");
    }

    @Test
    void aProbeLeavesOnlyHiddenFilesInTheWorkFolder() throws IOException {
        assertThat(run("{checks: script, script: {name: tidy, run: 'test -z \"$(ls)\"'}}")
                        .verdict())
                .isEqualTo(Verdict.PASS);
    }

    @Test
    void outputBeyondWhatIsReadIsNoPass() throws IOException {
        FakeOrchestrator cluster = FakeOrchestrator.of("n1")
                .reply("", FakeReply.printing(".0x:0\n" + ".0:4\n".repeat(100_000) + ".end:\n"));

        assertThat(lines(cluster.runner()
                        .run(suite("{checks: motd, options: {motd: {run: 'yes 4'}}}"))
                        .jobs()
                        .get(0)
                        .findings()))
                .containsExactly("n1 ERROR motd exited with 125: it printed more than the 100000 lines that are read");
    }

    @Test
    void aNameThatNobodyKnowsIsNoFaultOfTheNode() throws IOException {
        FakeOrchestrator cluster = FakeOrchestrator.of("n1")
                .reply("", FakeReply.printing(".0x:1\n.0e:bash: line 1: storge: Name or service not known\n.end:\n"));

        assertThat(lines(cluster.runner()
                        .run(suite("{checks: tcp, tcp: {host: storge, port: 1}}"))
                        .jobs()
                        .get(0)
                        .findings()))
                .containsExactly("n1 ERROR cannot connect to storge:1: Name or service not known");
    }

    @Test
    void connectsToAPort() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket open = new ServerSocket(0, 1, loopback);
                Socket closed = new Socket()) {
            closed.bind(new InetSocketAddress(loopback, 0));
            String target = "{host: '" + loopback.getHostAddress() + "', port: %d, timeout: 1m}";

            JobResult result = run("{checks: tcp, tcp: [" + target.formatted(open.getLocalPort()) + ", "
                    + target.formatted(closed.getLocalPort()) + "]}");

            assertThat(lines(result.findings()))
                    .singleElement()
                    .asString()
                    .endsWith(":" + closed.getLocalPort() + ": Connection refused");
        }
    }

    @Test
    void aPlugInIsFoundAndCannotPassByDoingNothing() throws IOException {
        assertThat(run("{checks: motd, options: {motd: {run: echo 4}}}").measurements())
                .extracting(Measurement::value)
                .containsExactly(4.0);
        assertThat(run("{checks: platform, options: {motd: {run: ':'}}}").findings())
                .extracting(Finding::code)
                .contains("not-measured");
        assertThat(run("{checks: motd, options: {motd: {run: echo four}}}").findings())
                .extracting(Finding::code)
                .containsExactly("exception");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {checks: gpus} | unknown check 'gpus'; did you mean 'gpu'?
        {options: {gpu: {count: 8}}} | they are for plug-in checks
            {checks: tcp} | nothing to check without settings
            {script: [{name: a, run: b}, {name: a, run: c}]} | there are two named 'a'
            {script: {name: a b, run: c}} | may only have letters
            {kernel_log: {ignore: "("}} | missing closing
            {gpu: {count: 0}} | count must be at least 1
            {tcp: {host: a/b, port: 1}} | not a name or an address
            """)
    void refusesABadConfiguration(String config, String message) {
        assertThatThrownBy(() -> suite(config))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }
}
