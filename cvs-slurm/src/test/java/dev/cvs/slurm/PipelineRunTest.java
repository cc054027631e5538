package dev.cvs.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import dev.cvs.result.Verdict;
import dev.cvs.testkit.FakeCommand;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pipeline that is picked up from its folder. */
class PipelineRunTest {
    private final FakeOrchestrator login = FakeOrchestrator.of("login")
            .reply("", FakeReply.ok())
            .reply("jobs.tsv", FakeReply.printing("/p\nquick\t5\nreport\t6\n"))
            .reply("slurm.log", FakeReply.printing("no \n"));
    private final PipelineRun run = Slurm.on(login).withClock(login.clock()).pipeline("/p");

    @Test
    void aStrangersJobOfTheSameNumberIsNeitherCancelledNorReported() {
        login.reply(
                "squeue", FakeReply.printing("5|RUNNING|0|0:09|n1|None|thesis\n6|CANCELLED|0|0:00||None|cvs-report\n"));

        PipelineSummary summary = run.cancel();

        assertThat(scripts())
                .filteredOn(script -> script.contains("scancel --quiet"))
                .singleElement()
                .asString()
                .endsWith("--quiet 6");
        assertThat(summary.entries().get(0).status().state()).isEqualTo(JobState.UNKNOWN);
    }

    @ParameterizedTest
    @CsvSource({"0,false", "1,true"})
    void aSilentControllerCostsNeitherTheLogsNorAnEarlierSummary(int lacksSummary, boolean saved) {
        login.reply("squeue", FakeReply.ok().printError("Socket timed out").exit(1))
                .reply("[ -s ", FakeReply.ok().exit(lacksSummary));

        assertThat(run.summarize().verdict()).isEqualTo(Verdict.ERROR);

        assertThat(scripts()).anyMatch(script -> script.contains("slurm.log"));
        assertThat(scripts().stream().anyMatch(script -> script.contains("summary.txt")))
                .isEqualTo(saved);
    }

    @Test
    void noSuiteDropsOutOfTheSummaryBecauseAnAnswerWasCut() {
        login.reply("slurm.log", FakeReply.ok());

        assertThatThrownBy(run::summarize).isInstanceOf(SlurmException.class).hasMessageContaining("not whole");
    }

    private List<String> scripts() {
        return Lists.transform(login.commands(), FakeCommand::script);
    }
}
