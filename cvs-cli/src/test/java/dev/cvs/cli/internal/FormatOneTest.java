package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.result.RunResult;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixtures stand for the files that users keep. If this test fails, mend the code: a fixture is never edited. */
class FormatOneTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    @TempDir
    Path folder;

    @BeforeEach
    void copyTheFixtures() throws IOException {
        Path fixtures = Cli.ROOT.resolve("cvs-cli/src/test/resources/dev/cvs/cli/internal/format-1");
        try (Stream<Path> files = Files.walk(fixtures)) {
            for (Path file : files.skip(1).toList()) {
                Files.copy(file, folder.resolve(fixtures.relativize(file)));
            }
        }
    }

    @Test
    void aResultOpensWithNothingLost() throws IOException {
        RunResult result = RunResult.read(folder);

        assertThat(result.failedNodes()).containsExactly("n2", "n3");
        assertKept("", JSON.readTree(folder.resolve(RunResult.FILE_NAME).toFile()), JSON.readTree(result.toJson()));
    }

    @Test
    void theCommandsWorkOnIt() {
        Cli report = Cli.run("report", folder);
        Cli compare = Cli.run("compare", folder, folder);
        Cli baseline = Cli.run("baseline", folder, "--job", "sweep");

        assertThat(List.of(report, compare, baseline))
                .isNotEmpty()
                .allSatisfy(run -> assertThat(run.err()).doesNotContain("bug"));
        assertThat(folder.resolve("report.html")).content().contains("seconds is 3.1 s, above the limit of 2 s");
        assertThat(compare.out()).isNotEmpty();
        assertThat(baseline.out()).contains("peak", "306.9");
    }

    @Test
    void aClusterASuiteAndItsBaselineOpen() {
        Cluster cluster = Cluster.read(folder.resolve("cluster.yaml"));
        Suite suite = Suite.read(folder.resolve("suite.yaml"));

        assertThat(cluster.nodes()).extracting(Node::peerAddress).containsExactly("192.168.0.1", "gpu01", "gpu02");
        assertThat(cluster.reconnectTimeout()).hasSeconds(90);
        assertThat(suite.jobs())
                .extracting(JobSpec::title, job -> job.thresholds().size())
                .containsExactly(
                        tuple("disk[tier=scratch]", 3),
                        tuple("fabric[ranks_per_node=4,NCCL_MIN_NCHANNELS=8,NCCL_MAX_NCHANNELS=8]", 0),
                        tuple("fabric[ranks_per_node=8,NCCL_MIN_NCHANNELS=8,NCCL_MAX_NCHANNELS=8]", 1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRunWhoseRunnerDiedCanBeStoppedAndResumed(boolean stopFirst) {
        Path run = folder.resolve("unfinished");
        Path cluster =
                Cli.file(folder, "local.yaml", "{orchestrator: local, nodes: localhost, work_dir: '" + folder + "'}");
        if (stopFirst) {
            assertThat(Cli.run("stop", run, "--cluster", cluster).exitCode()).isZero();
        }

        Cli resumed = Cli.run("resume", run, "--cluster", cluster);

        // The first job would fail if it ran again.
        assertThat(resumed.exitCode()).as("%s", resumed).isZero();
        assertThat(run.resolve("second/localhost.log")).hasContent("again");
        assertThat(run.resolve(".state").toFile().list()).containsExactlyInAnyOrder("lock", "run.json");
    }

    /** Later releases may write more keys. */
    private static void assertKept(String path, JsonNode old, JsonNode written) {
        if (old.isObject()) {
            assertThat(written.isObject()).as(path).isTrue();
            old.properties()
                    .forEach(key -> assertKept(path + "/" + key.getKey(), key.getValue(), written.path(key.getKey())));
        } else if (old.isArray()) {
            assertThat(written.isArray() ? written.size() : -1).as(path).isEqualTo(old.size());
            IntStream.range(0, old.size()).forEach(i -> assertKept(path + "/" + i, old.get(i), written.get(i)));
        } else {
            assertThat(written.toString()).as(path).isEqualTo(old.toString());
        }
    }
}
