package dev.cvs.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import dev.cvs.suite.LogVerifier;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands on the local back end, with real processes. */
class CommandLineTest {
    @TempDir
    Path folder;

    private Path cluster;

    @BeforeEach
    void threeLocalNodes() {
        cluster =
                Cli.file(folder, "cluster.yaml", "orchestrator: local\nnodes: n[1-3]\nwork_dir: " + folder + "/work\n");
    }

    @Test
    void theQuickstartMeasuresThisMachine() {
        Cli run = Cli.run(
                "run", Cli.ROOT.resolve("examples/suites/quickstart.yaml"), "--out", folder.resolve("run"), "--json");

        assertThat(run.exitCode()).as(run.out()).isZero();
        assertThat(folder.resolve("run/result.json")).content(UTF_8).isEqualTo(run.out());
        assertThat(run.result(folder).jobs())
                .isNotEmpty()
                .allMatch(job -> job.gated() && !job.measurements().isEmpty());
    }

    @Test
    void everyExampleSuitePassesADryRunThatTouchesNothing() throws IOException {
        try (Stream<Path> suites = Files.list(Cli.ROOT.resolve("examples/suites"))) {
            assertThat(suites).isNotEmpty().allSatisfy(suite -> {
                Cli run = Cli.run(
                        "run",
                        suite,
                        "--cluster",
                        Cli.ROOT.resolve("examples/clusters/ssh.yaml"),
                        "--dry-run",
                        "--out",
                        folder.resolve("run"));
                assertThat(run.exitCode()).as(run.err()).isZero();
                assertThat(run.out()).contains("gpu[01-04]");
            });
        }
        assertThat(folder.resolve("run")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            echo took 1 s; exit 7       | 1 | FAIL n2: exited with 7
            echo took 1 s; sleep 306.5  | 1 | FAIL n2: timed out: no output or progress for 2s
            echo took NaN s             | 1 | FAIL n2: seconds is NaN
            echo took 9 s               | 1 | FAIL n2: seconds is 9 s, above the limit of 2 s
            true                        | 3 | ERROR n2: no line matches the pattern of seconds
            no-such-tool                | 3 | ERROR n2: exited with 127
            """)
    void aBadNodeNeverPassesAndLeavesNothingBehind(String script, int exitCode, String finding) {
        Cli run = Cli.run(
                "run",
                suite(
                        "(setsid sleep 306.5 &); if [ $CVS_NODE = n2 ]; then " + script + "; else echo took 1 s; fi",
                        finding.contains("timed out") ? "2s" : "1m"),
                "--cluster",
                cluster,
                "--out",
                folder.resolve("run"));

        assertThat(run.exitCode()).isEqualTo(exitCode);
        assertThat(run.out()).contains(finding, "PASS n[1,3]");
        assertThat(run.err()).startsWith("[1/1] probe: started on n[1-3]\n").doesNotContain("\033");
        assertThat(sleepers("306.5")).isEmpty();
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void ctrlCEndsEverythingSavesTheResultAndExitsWith130() throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        // A shell that starts Maven in the background makes its descendants ignore SIGINT.
        Process cvs = new ProcessBuilder(
                        "env",
                        "--default-signal=INT",
                        java,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "run",
                        suite("(setsid sleep 307.5 &); sleep 307.5", "1h").toString(),
                        "--cluster",
                        cluster.toString(),
                        "--out",
                        folder + "/run")
                .redirectErrorStream(true)
                .start();
        try {
            await().atMost(Duration.ofMinutes(1)).until(() -> sleepers("307.5").size() == 6);

            new ProcessBuilder("bash", "-c", "kill -INT " + cvs.pid()).start().waitFor();

            assertThat(cvs.getInputStream())
                    .asString(UTF_8)
                    .contains("Verdict: ERROR (interrupted)")
                    .doesNotContain("\tat ");
            assertThat(cvs.waitFor()).isEqualTo(130);
            assertThat(sleepers("307.5")).isEmpty();
            assertThat(RunResult.read(folder.resolve("run")).complete()).isFalse();
        } finally {
            cvs.destroy();
        }
    }

    @Test
    void mistakesInBothFilesAreListedWithNoStackTrace() {
        Path suite = Cli.file(folder, "suite.yaml", "jobs:\n  - type: rcl\n");
        Path nodes = Cli.file(folder, "nodes.yaml", "nodes: a\nusr: ops\n");

        assertThat(Cli.run("run", suite, "--cluster", nodes))
                .isEqualTo(new Cli(
                        2,
                        "",
                        nodes + ":2: unknown key 'usr'; did you mean 'user'?\n" + suite
                                + ":2: unknown job type 'rcl'; did you mean 'rccl'?\n"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            exec --timout 5s -- true              | --timeout
            exec --timeout 5 -- true              | give a unit
            rn x                                  | cvs --help
            run absent.yaml                       | absent.yaml: no such file
            verify rccl absent.log                | absent.log: no such file
            verify rccl pom.xml --set rank=2      | did you mean 'ranks'?
            verify command pom.xml                | cannot judge saved output
            copy absent /x                        | absent: no such file
            list nothing                          | unknown job type
            """)
    void badUsageExitsWith2(String arguments, String hint) {
        Cli run = Cli.run(Splitter.on(' ').splitToList(arguments).toArray());

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains(hint).doesNotContain("\tat ");
        assertThat(run.out()).isEmpty();
    }

    @Test
    void execFoldsIdenticalOutputAndFailsIfAnyNodeDoes() {
        assertThat(Cli.run("exec", "--cluster", cluster, "--", "printf", "%s|", "a b", "$HOME"))
                .isEqualTo(new Cli(0, "--- n[1-3] (3) ---\na b|$HOME|\n", ""));
        assertThat(Cli.run("exec", "--cluster", cluster, "--", "printf '\\033[2J' >&2; exit 7"))
                .isEqualTo(new Cli(1, "", "--- n[1-3] (3) ---\n\uFFFD[2J\nn[1-3]: exited with 7\n"));
        assertThat(Cli.run("exec", "--output-limit", "2", "echo long").exitCode())
                .isEqualTo(3);
    }

    @Test
    void copyUploadsOrSaysWhyNot() {
        assertThat(Cli.run("copy", "--cluster", cluster, cluster, folder + "/new/"))
                .isEqualTo(new Cli(0, "Copied to n[1-3] (3 of 3)\n", ""));
        assertThat(folder.resolve("new").toFile().list()).containsExactly("cluster.yaml");
        assertThat(Cli.run("copy", cluster, "/dev/null/x"))
                .satisfies(run -> assertThat(run.err()).contains("localhost: could not be run", "/dev/null"))
                .extracting(Cli::exitCode)
                .isEqualTo(3);
    }

    @Test
    void verifyAppliesAThresholdsFileToGzippedOutput() throws IOException {
        Path log = folder.resolve("out.json.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(log))) {
            out.write(
                    "[{\"name\":\"AllReduce\",\"size\":1024,\"type\":\"float\",\"inPlace\":0,\"time\":1,\"algBw\":1,\"busBw\":2,\"wrong\":0}]"
                            .getBytes(UTF_8));
        }

        assertThat(Cli.run("verify", "rccl", log))
                .satisfies(run -> assertThat(run.out()).contains("PASS (ungated)"))
                .extracting(Cli::exitCode)
                .isEqualTo(0);
        assertThat(Cli.run(
                                "verify",
                                "rccl",
                                log,
                                "--thresholds",
                                Cli.file(folder, "t.yaml", "- {metric: bus_bw, where: {size: 1KiB}, min: 3}"))
                        .exitCode())
                .isEqualTo(1);
        assertThat(Cli.run(
                                "verify",
                                "rccl",
                                log,
                                "--thresholds",
                                Cli.file(folder, "t.yaml", "- {metric: bus_bw, where: {size: 2KiB}, min: 1}"))
                        .exitCode())
                .isEqualTo(3);
    }

    @Test
    void theSameGatesCanBeGivenInCode() {
        Path log = Cli.file(
                folder,
                "out.json",
                "[{\"name\":\"AllReduce\",\"size\":1024,\"type\":\"float\",\"inPlace\":0,\"time\":1,\"algBw\":1,\"busBw\":2,\"wrong\":0}]");
        LogVerifier verifier = LogVerifier.of(Plugins.load().jobType("rccl"), Map.of());

        assertThat(verifier.withThresholds(List.of(Threshold.on("bus_bw").min(3).build()))
                        .verify(List.of(log))
                        .verdict())
                .isEqualTo(Verdict.FAIL);
        assertThatThrownBy(() ->
                        verifier.withThresholds(List.of(Threshold.on("busbw").build())))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("did you mean 'bus_bw'");
    }

    @Test
    void helpIsACommandToo() {
        assertThat(Cli.run("help")).isEqualTo(Cli.run("--help"));
        assertThat(Cli.run("help", "run")).isEqualTo(Cli.run("run", "--help"));
        assertThat(Cli.run("help", "rn").exitCode()).isEqualTo(2);
    }

    @Test
    void aFileThatDoesNotFitStandardOutputIsAnError() throws IOException {
        StringWriter err = new StringWriter();
        try (PrintWriter full = new PrintWriter("/dev/full", UTF_8)) {
            assertThat(CvsCommand.execute(
                            new Terminal(full, new PrintWriter(err), false, 80), Plugins.load(), "init", "command"))
                    .isEqualTo(3);
        }
        assertThat(err).hasToString("standard output could not be written\n");
    }

    @Test
    void listShowsPlugInsAndKeys() {
        assertThat(Cli.run("list").out()).contains("  command  ", "  rccl  ", "  local  ", "  ssh  ");
        assertThat(Cli.run("list", "command").out())
                .contains("Required.", "metrics.pattern", "One of all, head. Default: all.");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aTerminalGetsOneRedrawnLine() {
        StringWriter err = new StringWriter();
        Terminal terminal = new Terminal(new PrintWriter(Writer.nullWriter()), new PrintWriter(err), true, 80);

        CvsCommand.execute(
                terminal,
                Plugins.load(),
                "run",
                suite("sleep 1; echo took 1 s", "1m").toString(),
                "--out",
                folder + "/run");

        assertThat(err.toString().substring(0, err.toString().indexOf('\n')))
                .containsPattern("\r\033\\[K\\[1/1] probe: \\d+s  0 of 1 finished\r.*probe: PASS in");
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "CVS_CORPUS", matches = ".+")
    void rocmCvsClusterTemplatesAreRefusedUntilTheyAreFilledIn() throws IOException {
        try (Stream<Path> templates = Files.list(Path.of(System.getenv("CVS_CORPUS"), "cvs-configs/cluster_file"))) {
            assertThat(templates).hasSizeGreaterThan(2).allSatisfy(template -> {
                assertThat(Cli.run("exec", "--cluster", template, "true").err()).contains("fill it in");

                // The first mark is the head's, the next two the first node's, and so on.
                String text = Files.readString(template);
                AtomicInteger marks = new AtomicInteger();
                String filled = Pattern.compile("\\{xx[^}]*}")
                        .matcher(text)
                        .replaceAll(mark -> "10.0.0." + Math.max(1, (marks.getAndIncrement() + 1) / 2));
                Cluster read = Cluster.read(Cli.file(folder, "filled.json", filled));
                assertThat(Node.names(read.nodes())).startsWith("10.0.0.1", "10.0.0.2");
                assertThat(read.container().isPresent()).isEqualTo(text.contains("\"orchestrator\": \"container\""));
            });
        }
    }

    private Path suite(String script, String idle) {
        return Cli.file(folder, "suite.yaml", """
                jobs:
                  - name: probe
                    type: command
                    idle_timeout: %s
                    config:
                      run: "%s"
                      metrics: [{name: seconds, pattern: 'took (\\S+) s', unit: s}]
                    thresholds: [{metric: seconds, max: 2}]
                """.formatted(idle, script));
    }

    private static List<ProcessHandle> sleepers(String seconds) {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").endsWith("sleep " + seconds))
                .toList();
    }
}
