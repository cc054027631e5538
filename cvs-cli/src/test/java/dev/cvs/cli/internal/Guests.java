package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.RunResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Keeps the Soft-RoCE guests of {@code tools/real/fabric} up for a test class, and checks that no test leaves a process there. */
final class Guests implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
        control("up");
    }

    @Override
    public void afterEach(ExtensionContext context) {
        assertThat(onBoth("grep -lsa CVS_JOB_ID= /proc/[0-9]*/environ; true")).containsOnly("");
    }

    @Override
    public void afterAll(ExtensionContext context) {
        control("down");
    }

    /** Runs the {@code guests} tool, which must succeed, and returns what it printed. */
    static String control(String... arguments) {
        List<String> command = Stream.concat(
                        Stream.of(Cli.ROOT.resolve("tools/real/fabric/guests").toString()), Stream.of(arguments))
                .toList();
        return Lab.run(command);
    }

    /** What a script prints on vm1 and on vm2. */
    static List<String> onBoth(String script) {
        return List.of(control("on", "1", script), control("on", "2", script));
    }

    /** Runs a suite of one job with {@code cvs run}. */
    static JobResult run(Path folder, String suite) throws IOException {
        Path own = Files.createTempDirectory(folder, "suite");
        Path cluster = RealPrograms.folder("fabric").resolve("guests/cluster.yaml");
        Cli run = Cli.run("run", Cli.file(own, "suite.yaml", suite), "--cluster", cluster, "--out", own.resolve("run"));
        assertThat(run.exitCode()).as(run.out() + run.err()).isIn(0, 1, 3);
        return RunResult.read(own.resolve("run")).jobs().get(0);
    }

    /** Each finding that blocks, as verdict, code, node and device. */
    static List<String> blame(JobResult job) {
        return job.findings().stream()
                .filter(Finding::blocks)
                .map(finding -> String.join(
                        " ",
                        finding.verdict().name(),
                        finding.code(),
                        finding.node().orElse("-"),
                        finding.labels().getOrDefault(Measurement.DEVICE, "-")))
                .distinct()
                .toList();
    }
}
