package dev.cvs.testkit;

import static dev.cvs.result.Verdict.ERROR;
import static dev.cvs.result.Verdict.PASS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.Finding;
import dev.cvs.result.RunResult;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real scripts whose evidence is lost, on two local nodes. */
@Execution(ExecutionMode.CONCURRENT)
class EvidenceTest {
    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{ : >$log; echo x; }",
                "echo more >>$log",
                "echo 'tee: log: No space left on device' >${log%log}trouble"
            })
    void aLogThatIsNotWhatTheProcessWroteIsAnError(String damage) {
        RunResult result = run(Jobs.running("j", """
                log=$CVS_WORK_DIR/../proc/main/log
                echo first
                until [ -s $log ]; do sleep 0.05; done
                [ $CVS_NODE = n1 ] || %s
                """.formatted(damage)));

        assertThat(result.nodes().values()).containsExactly(PASS, ERROR);
        assertThat(result.jobs().get(0).findings())
                .singleElement()
                .extracting(Finding::message)
                .asString()
                .contains("is not whole");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "echo and then much more"})
    void soIsACopyThatIsCutOnTheRunner(String rest) {
        RunResult result = run(Jobs.running("j", """
                copy=%s/run/j/$CVS_NODE.log
                echo first
                until [ -s $copy ]; do sleep 0.05; done
                : >$copy
                %s
                """.formatted(scratch, rest)));

        assertThat(result.verdict()).isEqualTo(ERROR);
        assertThat(result.jobs().get(0).findings()).extracting(Finding::code).containsExactly("log-lost");
    }

    @Test
    void aNodeThatMissedAJobForWantOfAnotherHasNotPassed() {
        RunResult result = run(
                Jobs.running("all", "true"),
                Jobs.running("some", "true").addNodes("n1"),
                Jobs.running("last", "true").addNeeds("some"));

        assertThat(result.nodes().values()).containsExactly(PASS, ERROR);
        assertThat(result.jobs().get(2).findings()).extracting(Finding::code).contains("not-run");
    }

    @Test
    void theRunFolderIsPrivateAndHasNoPasswordOfAUrl() throws IOException {
        run(Jobs.running("j", "echo $STORE").putEnv("STORE", "s3://me:sesame@host"));

        assertThat(scratch.resolve("run/j/n1.log")).hasContent("s3://me:******@host");
        assertThat(scratch.resolve("run/suite.resolved.yaml"))
                .content()
                .contains("s3://me:")
                .doesNotContain("sesame");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(scratch.resolve("run"))))
                .isEqualTo("rwx------");
    }

    private RunResult run(JobSpec.Builder... jobs) {
        try (Orchestrator nodes = Jobs.local(scratch)) {
            return SuiteRunner.on(nodes).withRunFolder(scratch.resolve("run")).run(Jobs.suite(jobs));
        }
    }
}
