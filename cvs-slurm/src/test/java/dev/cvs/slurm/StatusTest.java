package dev.cvs.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How what squeue and sacct say becomes a status. */
class StatusTest {
    private static final Duration DAY = Duration.ofDays(1);
    private static final FakeReply FORGOTTEN = FakeReply.ok()
            .printError("slurm_load_jobs error: Invalid job id specified\n")
            .exit(1);

    private final FakeOrchestrator login =
            FakeOrchestrator.of("login").reply("squeue", FORGOTTEN).reply("sacct", FakeReply.ok());
    private final Slurm slurm = Slurm.on(login).withClock(login.clock());

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            squeue; 5|COMPLETED|0|0:07|n1|None|a;                             COMPLETED; true
            squeue; 5|FAILED|1792|0:07|n1|NonZeroExitCode|a;                  FAILED with exit code 7; false
            squeue; 5|FAILED|9|0:07|n1|None|a;                                FAILED with exit code 137; false
            squeue; 5|COMPLETING|0|0:07|n1|None|a;                            COMPLETING; false
            squeue; 5|PENDING|0|0:00||ReqNodeNotAvail, UnavailableNodes:n1|a; PENDING (ReqNodeNotAvail, UnavailableNodes:n1); false
            squeue; 5|DOZING|0|0:00||None|a;                                  UNKNOWN (Slurm shows the state DOZING); false
            sacct;  5|COMPLETED|0:0|00:00:07|n1|Dependency|a;                 COMPLETED; true
            sacct;  5|COMPLETED||00:00:07|n1|None|a;                          COMPLETED; false
            sacct;  5|FAILED|0:0|00:00:07|n1|None|a;                          FAILED; false
            sacct;  5|CANCELLED by 0|0:0|00:00:00|None assigned|JobHeldUser|a; CANCELLED; false
            sacct;  5|CANCELLED|0:0|00:00:00|None assigned|Dependency|a;      CANCELLED (Dependency); false
            sacct;  5|TIMEOUT|0:0|00:01:07|n1|None|a;                         TIMEOUT; false
            sacct;  5|NODE_FAIL|0:0|00:00:19|n1|None|a;                       NODE_FAIL; false
            sacct;  5|OUT_OF_MEMORY|0:125|00:00:19|n1|None|a;                 OUT_OF_MEMORY; false
            sacct;  5|RUNNING|0:0|00:00:19|n1|None|a;                         UNKNOWN (Slurm has no record of it); false
            """)
    void onlyACompletedJobWithCodeZeroSucceeded(String command, String line, String described, boolean succeeded) {
        login.reply(command, FakeReply.printing("Welcome!\r\n" + line + " \r\n"));

        JobStatus status = status("5");

        assertThat(status.describe()).isEqualTo(described);
        assertThat(status.succeeded()).isEqualTo(succeeded);
    }

    @Test
    void theQueueOutranksAccountingWhichIsAskedOnlyAboutTheRest() {
        login.reply("squeue", FakeReply.printing("5|RUNNING|0|1-02:03:04|n[1-2]|None|a|b\n"))
                .reply(
                        "sacct",
                        FakeReply.printing("6|RESIZING|0:0|00:00:01|n[1-2]|None|c\n6|FAILED|3:0|00:00:09|n1|None|c\n"));

        List<JobStatus> statuses = slurm.status(List.of(JobId.of(5), JobId.of(6)));

        assertThat(statuses)
                .extracting(JobStatus::name, JobStatus::state, JobStatus::elapsed, JobStatus::nodes)
                .containsExactly(
                        tuple("a|b", JobState.RUNNING, Duration.parse("P1DT2H3M4S"), List.of("n1", "n2")),
                        tuple("c", JobState.FAILED, Duration.ofSeconds(9), List.of("n1")));
        assertThat(login.commands())
                .extracting(command -> command.script().replaceFirst("(?s).*--jobs=", ""))
                .containsExactly("5,6", "6");
    }

    @Test
    void anArrayIsNoSuccessWhileAnElementIsMissingOrCancelled() {
        login.reply(
                "sacct",
                FakeReply.printing(
                        "5_0|COMPLETED|0:0|00:00:01|n1|None|a\n5_[2-3%2]|CANCELLED by 0|0:0|00:00:00|None assigned|None|a\n"));

        assertThat(status("5_0").succeeded()).isTrue();
        assertThat(status("5_[0-1]").state()).isEqualTo(JobState.UNKNOWN);
        assertThat(status("5").state()).isEqualTo(JobState.CANCELLED);
        assertThat(status("5_[0-3]").elements())
                .extracting(JobStatus::state)
                .containsExactly(JobState.COMPLETED, JobState.UNKNOWN, JobState.CANCELLED, JobState.CANCELLED);
    }

    @Test
    void waitingBacksOffAndRidesOutAnOutage() {
        login.reply(command -> command.script().contains("squeue"), command -> {
            long minute = Duration.between(Instant.EPOCH, login.clock().now()).toMinutes();
            return minute >= 20 && minute < 24
                    ? FakeReply.ok()
                            .printError("slurm_load_jobs error: Unable to contact slurm controller\n")
                            .exit(1)
                    : FakeReply.printing("5|" + (minute < 60 ? "RUNNING" : "COMPLETED") + "|0|0:00|n1|None|a\n");
        });

        assertThat(slurm.await(List.of(JobId.of(5)), DAY)).isNotEmpty().allMatch(JobStatus::succeeded);
        assertThat(login.commands()).hasSizeBetween(120, 150);
    }

    @Test
    void waitingEndsOnALastingOutageAnUnknownJobOrItsDeadline() {
        List<JobId> job = List.of(JobId.of(5));
        login.reply(
                "sacct",
                FakeReply.ok()
                        .printError("Slurm accounting storage is disabled\n")
                        .exit(1));
        assertThat(slurm.await(job, DAY)).extracting(JobStatus::state).containsExactly(JobState.UNKNOWN);

        login.reply("squeue", FakeReply.printing("5|PENDING|0|0:00||Resources|a\n"));
        assertThatThrownBy(() -> slurm.await(job, Duration.ofHours(1)))
                .hasMessage("not over after 1h: 5 is PENDING (Resources)");

        login.cutOff("login", Duration.ZERO);
        assertThatThrownBy(() -> slurm.await(job, DAY))
                .isInstanceOfSatisfying(
                        SlurmException.class, e -> assertThat(e.kind()).isEqualTo(SlurmException.Kind.UNAVAILABLE));
    }

    @Test
    void aJobDoesNotRunAfterAFailureThatTheControllerHasForgotten() {
        login.reply("sacct", FakeReply.printing("5|FAILED|1:0|00:00:01|n1|None|a\n"))
                .reply("sbatch", FakeReply.printing("\n9\n"));

        slurm.submit(BatchJob.builder("late", "true").addAfterOk(JobId.of(5)).build());

        assertThat(Iterables.getLast(login.commands()).script()).contains("%j/output.log cancel ");
    }

    private JobStatus status(String id) {
        return slurm.status(List.of(JobId.parse(id))).get(0);
    }

    @ParameterizedTest
    @CsvSource({"0, 1", "2, 3"})
    void aCancelIsSentAgainUntilItShows(int lost, int sent) {
        loseCancels(lost);

        slurm.cancel(List.of(JobId.of(5)));

        assertThat(cancels()).isEqualTo(sent);
    }

    @Test
    void aCancelThatNeverShowsIsReported() {
        loseCancels(Integer.MAX_VALUE);

        assertThatThrownBy(() -> slurm.cancel(List.of(JobId.of(5))))
                .hasMessage("the cancel did not take effect: 5 is RUNNING");
    }

    private void loseCancels(int lost) {
        login.reply("scancel", FakeReply.ok())
                .reply(
                        command -> command.script().contains("squeue"),
                        command -> FakeReply.printing(
                                "5|" + (cancels() > lost ? "CANCELLED" : "RUNNING") + "|0|0:00|n1|None|a\n"));
    }

    private long cancels() {
        return login.commands().stream()
                .filter(command -> command.script().contains("scancel"))
                .count();
    }
}
