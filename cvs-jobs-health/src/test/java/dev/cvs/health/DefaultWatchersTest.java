package dev.cvs.health;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefaultWatchersTest {
    @TempDir
    Path folder;

    /** Runs gpu-compute, during which the kernel logs a message. Nothing else on the node can be watched. */
    private JobResult run(String message, String watch) throws IOException {
        Machines node = new Machines(folder, "n1")
                .file("n1", "log", "[    0.000000] Linux version 6.8")
                .tool("n1", "dmesg", "cat $CVS_SYSROOT/log")
                .tool(
                        "n1",
                        "python3",
                        "cat >/dev/null; echo '[   10.000000] " + message
                                + "' >>$CVS_SYSROOT/log; printf '%s\\n' devices=1 wrong0=0 tflops0=700");
        Path suite = Files.writeString(
                folder.resolve("suite.yaml"),
                "jobs: [{type: health, watch: " + watch + ", config: {checks: gpu-compute}}]");
        return node.cluster
                .runner()
                .withDefaultWatchers(true)
                .run(Suite.read(suite))
                .jobs()
                .get(0);
    }

    @ParameterizedTest
    @CsvSource({
        "48, [], FAIL",
        "48, none, PASS",
        "31, [], PASS",
        "31, kernel-log, FAIL",
        "48, '[none, kernel-log]', FAIL"
    })
    void aJobThatLoadsGpusIsWatchedUnlessItSaysNone(int xid, String watch, Verdict verdict) throws IOException {
        assertThat(run("NVRM: Xid (PCI:0000:3b:00): " + xid + ", x", watch).verdict())
                .isEqualTo(verdict);
    }

    @Test
    void whatCannotBeWatchedCountsOnlyIfItWasAskedFor() throws IOException {
        assertThat(run("nothing of note", "[]").findings()).isEmpty();
        folder = Files.createDirectory(folder.resolve("again"));
        assertThat(run("nothing of note", "gpu-errors").verdict()).isEqualTo(Verdict.ERROR);
    }
}
