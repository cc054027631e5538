package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The four tools' scripts over real SSH, against stand-ins. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class BurnInLabTest {
    private static final String ENV = "env: {CVS_SYSROOT: /srv/burnin, PATH: '/srv/burnin/bin:$PATH'}";

    @TempDir
    Path folder;

    @BeforeEach
    void install() throws IOException {
        Path shared = Files.createDirectories(Lab.folder().resolve("burnin"));
        for (String name : List.of("install.sh", "perftest.py", "gpu-tool.sh")) {
            Files.write(
                    shared.resolve(name), Resources.toByteArray(Resources.getResource(getClass(), "burnin/" + name)));
        }
        Lab.NODES.forEach(node -> Lab.on(node, "bash /mnt/burnin/install.sh"));
    }

    @AfterEach
    void nothingIsLeftBehind() {
        Lab.NODES.forEach(node -> Lab.on(node, "rm -rf /srv/burnin /mnt/burnin /etc/sudoers.d/burnin"));
        assertThat(Lab.leftovers()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "thresholds: {metric: bandwidth, outlier: 10%}, config: {gpu_memory: rocm} | outlier",
                "locate: {metric: bandwidth} | faulty-node"
            })
    void oneSlowRailIsNamedAsNodeAndDevice(String keys, String code) {
        setRate("lab3", 200);

        RunResult result = run("type: perftest, " + keys);

        assertThat(blame(result)).containsExactly(code + " lab3 mlx5_1");
        assertThat(result.failedNodes()).containsExactly("lab3");
        assertThat(result.nodesThatAre(Verdict.PASS)).hasSize(3);
    }

    @Test
    void anOddLastNodeIsTestedAndADeviceThatCannotBeOpenedIsAnError() {
        setRate("lab3", 0);

        RunResult result = run("type: perftest, nodes: 'lab[1-3]', config: {tests: ib_write_lat}");

        assertThat(blame(result)).containsExactly("no-results lab3 mlx5_1");
        assertThat(result.jobs().get(0).findings().get(0).message()).contains("Couldn't get context");
        assertThat(result.nodesThatAre(Verdict.PASS)).containsExactly("lab1", "lab2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "rvs | '' | test-failed lab2 0000:26:00.0",
                "dcgm | '' | test-failed lab2 gpu1",
                "transferbench | config: {presets: a2a}, thresholds: {metric: a2a_send, outlier: 10%} | outlier lab2 gpu1"
            })
    void theBadGpuIsNamedAndAMissingToolIsAnError(String type, String keys, String expected) {
        Lab.on("lab4", "rm /srv/burnin/bin/*");

        RunResult result = run("type: " + type + ", " + keys);

        assertThat(blame(result)).containsExactlyInAnyOrder(expected, "missing-tool lab4 -");
        assertThat(result.nodesThatAre(Verdict.PASS)).containsExactly("lab1", "lab3");
        assertThat(Cli.run("verify", type, folder.resolve("run/" + type + "/lab1.log"))
                        .exitCode())
                .isZero();
    }

    @Test
    void aToolThatHangsAsRootIsEndedToo() {
        Lab.on("lab1", "echo 'tester ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/burnin");

        RunResult result = run("type: rvs, nodes: 'lab[1-2]', timeout: 15s, config: {level: 5, sudo: true}");

        assertThat(blame(result))
                .contains("timeout - -", "incomplete lab1 -", "missing-tool lab2 -")
                .noneMatch(line -> line.startsWith("cleanup"));
    }

    private static void setRate(String node, int gbits) {
        Lab.on(node, "echo " + gbits + " >/srv/burnin/sys/class/infiniband/mlx5_1/ports/1/rate");
    }

    private RunResult run(String keys) {
        Path suite = Cli.file(folder, "suite.yaml", "jobs: [{" + ENV + ", " + keys + "}]");
        Cli run = Cli.run("run", suite, "--cluster", Lab.clusterFile(), "--out", folder.resolve("run"));
        assertThat(run.exitCode()).as(run.out() + run.err()).isIn(1, 3);
        return RunResult.read(folder.resolve("run"));
    }

    private static List<String> blame(RunResult result) {
        return result.jobs().get(0).findings().stream()
                .filter(Finding::blocks)
                .map(finding -> finding.code() + " " + finding.node().orElse("-") + " "
                        + finding.labels().getOrDefault(Measurement.DEVICE, "-"))
                .toList();
    }
}
