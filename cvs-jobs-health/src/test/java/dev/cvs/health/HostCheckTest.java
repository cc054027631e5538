package dev.cvs.health;

import static dev.cvs.health.Machines.lines;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import dev.cvs.RunClock;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostCheckTest {
    private static final String ROOMY = "printf '%s=999999\\n' blocks block shm_blocks shm_block";
    private static final Instant NOW = Instant.ofEpochSecond(1_000_000);

    @TempDir
    Path folder;

    @Test
    void aStaleMountAndAWrongClockAreNamed() {
        JobResult result = new Machines(folder, "n1")
                .file("n1", "proc/mounts", "a:/x /good nfs4 rw 0 0\na:/y /my\\040data lustre rw 0 0")
                .tool(
                        "n1",
                        "stat",
                        "[[ $2 != /my* ]] || { echo 'stat: cannot read: Stale file handle' >&2; exit 1; }\n" + ROOMY)
                .printing("n1", "chronyc", "A,b,2,1.0,-2.5,0,0,0,0,0,0,0,64,Normal\n")
                .check("{checks: host}");

        assertThat(lines(result.findings()))
                .containsExactly(
                        "n1 FAIL a mount is broken: /my data: Stale file handle",
                        "n1 FAIL the clock is off by 2.5 s, more than 1 s");
    }

    @Test
    void aPathThatMayNotBeReadIsNoFaultOfTheNode() {
        JobResult result = new Machines(folder, "n1")
                .file("n1", "proc/mounts", "a:/x /private nfs4 rw 0 0")
                .tool(
                        "n1",
                        "stat",
                        "[[ $* != */private* ]] || { echo 'stat: /private: Permission denied' >&2; exit 1; }\n" + ROOMY)
                .printing("n1", "readlink", "/private")
                .check("{checks: host, host: {mounts: /private, min_free: {/private: 1B}}}");

        assertThat(result.findings())
                .filteredOn(finding -> finding.message().endsWith("Permission denied"))
                .extracting(Finding::code)
                .containsExactly("missing-tool", "missing-tool");
        assertThat(result.verdict()).isEqualTo(Verdict.ERROR);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0    | 1000000 |     | false |
            0    | 1000000 | 0.1 | true  |
            0    | 1000000 |     | true  | n1 ERROR no synchronised time daemon tells the clock's offset
            0    | 999990  | 0.1 | false | n1 ERROR the clock is at least 9.9 s behind the runner's; either may be wrong
            hung | 1000000 |     | false | n1 FAIL clock did not answer within 30s
            """)
    void theClockIsHeldToItsDaemonAndToTheRunnersTimeOfDay(
            String end, long now, String offset, boolean limited, String finding) {
        FakeOrchestrator cluster = FakeOrchestrator.of("n1")
                .reply("", FakeReply.printing("""
                .0x:0
                .0:memlock=unlimited
                .0:shm_blocks=999999
                .0:shm_block=999999
                .1x:%s
                .1:now=%d
                .1:offset=%s
                .2x:0
                .2:blocks=999999
                .2:block=999999
                .3x:0
                .4x:0
                .end:
                """.formatted(end, now, Strings.nullToEmpty(offset))));
        HostConfig host = HostConfig.builder()
                .maxClockOffset(Optional.of(Duration.ofSeconds(1)).filter(limit -> limited))
                .build();
        TrainingJob job = new HealthJobFactory()
                .create(
                        JobContext.builder()
                                .orchestrator(cluster)
                                .clock(new ResumedClock())
                                .build(),
                        HealthConfig.builder().addChecks("host").host(host).build());

        assertThat(job.poll().over()).isTrue();
        assertThat(lines(job.verify().findings())).isEqualTo(finding == null ? List.of() : List.of(finding));
    }

    /** The clock of a job that was without a runner for an hour. */
    private static final class ResumedClock implements RunClock {
        @Override
        public Instant now() {
            return NOW.minus(Duration.ofHours(1));
        }

        @Override
        public Instant wallTime() {
            return NOW;
        }

        @Override
        public void sleep(Duration duration) {}
    }
}
