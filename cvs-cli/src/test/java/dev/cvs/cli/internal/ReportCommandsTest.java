package dev.cvs.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code cvs report} and {@code cvs compare}, on runs of real processes. */
class ReportCommandsTest {
    private static final List<String> REPORTS =
            List.of("junit.xml", "measurements.csv", "metrics.prom", "report.html", "summary.md");

    @TempDir
    static Path folder;

    private static Path fast;
    private static Path slow;

    @BeforeAll
    static void run() {
        fast = run("fast", "n[1-3]", "echo speed 100 delay 10");
        slow = run("slow", "n[1-2],n4", "[ $CVS_NODE = n2 ] && echo speed 90 delay 5 || echo speed 99 delay 10");
    }

    @Test
    void everyRunWritesItsReportsAndReportWritesTheSameAgain() throws IOException {
        Path copy = Files.createDirectory(folder.resolve("copy"));
        Files.copy(fast.resolve("result.json"), copy.resolve("result.json"));

        Cli report = Cli.run("report", copy);

        assertThat(report.exitCode()).isZero();
        assertThat(report.out().lines())
                .containsExactlyElementsOf(
                        REPORTS.stream().map(name -> copy + "/" + name).toList());
        assertThat(copy.resolve("measurements.csv")).hasSameTextualContentAs(fast.resolve("measurements.csv"));
        assertThat(REPORTS)
                .isNotEmpty()
                .allSatisfy(name -> assertThat(fast.resolve(name)).isNotEmptyFile());
        assertThat(copy.resolve("report.html")).content(UTF_8).contains("All 3 nodes passed");
    }

    @Test
    void aReportThatCannotBeWrittenIsNamedAndSparesTheOthers() throws IOException {
        Path blocked = Files.createDirectories(folder.resolve("blocked/junit.xml/in-the-way"))
                .getParent()
                .getParent();

        Cli report = Cli.run("report", Files.copy(fast.resolve("result.json"), blocked.resolve("saved.json")));

        assertThat(report.exitCode()).isEqualTo(3);
        assertThat(report.err()).contains("junit.xml could not be written");
        assertThat(blocked.resolve("summary.md")).isNotEmptyFile();
    }

    @Test
    void compareListsEachKindOfChangeAndFailsOnARegression() {
        Cli compare = Cli.run("compare", fast, slow, "--html", folder.resolve("heatmap.html"));

        assertThat(compare.exitCode()).isEqualTo(1);
        assertThat(compare.out().replaceAll(" +", " "))
                .containsSubsequence(
                        "Regressions (1):", "bench speed n2 100 90 -10.0%",
                        "Missing from B (2):", "bench speed n3 100 - unknown",
                        "Improvements (1):", "bench delay n2 10 5 -50.0%",
                        "No reference in A (2):", "bench speed n4 - 99 unknown",
                        "Within 5%: 2 of 8 measurements", "Verdict: FAIL");
        assertThat(folder.resolve("heatmap.html")).content(UTF_8).contains("✕ 90%");
    }

    @Test
    void compareTakesATolerance() throws IOException {
        Path slower = edited("slower.json", "100.0", "91.0");

        assertThat(Cli.run("compare", fast, slower).exitCode()).isEqualTo(1);
        assertThat(Cli.run("compare", fast, slower, "--tolerance", "10%").exitCode())
                .isZero();
    }

    @Test
    void aNameCannotSteerTheTerminalOrForgeALine() throws IOException {
        Path renamed = edited("renamed.json", "\"n2\"", "\"n2\\u001b[2J\\u009b\\u202e\\nVerdict: PASS\"");

        assertThat(Cli.run("compare", fast, renamed).out())
                .contains("n2\ufffd[2J\ufffd\ufffd Verdict: PASS")
                .doesNotContain("\u001b", "\nVerdict: PASS");
    }

    @Test
    void badInputIsNamedAndIsNeverARegression() {
        Path cut = Cli.file(folder, "cut.json", "{\"format\": 1, \"jobs\": [");

        assertThat(List.of(
                        Cli.run("report", folder),
                        Cli.run("compare", fast, cut),
                        Cli.run("compare", fast, fast, "--tolerance", "5")))
                .isNotEmpty()
                .allMatch(cli -> cli.exitCode() == 2)
                .extracting(Cli::err)
                .satisfiesExactly(
                        err -> assertThat(err).contains("not a run folder"),
                        err -> assertThat(err).contains("cut.json: not a whole result document"),
                        err -> assertThat(err).contains("--tolerance", "write it like 25%"));
    }

    private static Path edited(String name, String from, String to) throws IOException {
        return Cli.file(
                folder, name, Files.readString(fast.resolve("result.json")).replace(from, to));
    }

    private static Path run(String name, String nodes, String script) {
        Path cluster = Cli.file(folder, name + "-cluster.yaml", "orchestrator: local\nnodes: \"" + nodes + "\"\n");
        Path suite = Cli.file(folder, name + ".yaml", """
                jobs:
                  - name: bench
                    type: command
                    config:
                      run: 'SCRIPT'
                      metrics:
                        - {name: speed, pattern: 'speed (\\S+)', better: higher}
                        - {name: delay, pattern: 'delay (\\S+)', better: lower}
                """.replace("SCRIPT", script));
        assertThat(Cli.run("run", suite, "--cluster", cluster, "--out", folder.resolve(name))
                        .exitCode())
                .isZero();
        return folder.resolve(name);
    }
}
