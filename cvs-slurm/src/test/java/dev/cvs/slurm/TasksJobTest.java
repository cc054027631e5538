package dev.cvs.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeCommand;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The {@code slurm-tasks} job, against scripted answers. */
class TasksJobTest {
    static final String QUEUE = "squeue --noheader --all";

    private static final TaskFarm FARM =
            TaskFarm.builder().tasks("/t").archive("/i.tar").results("/r").build();

    private final FakeOrchestrator login = FakeOrchestrator.of("login")
            .reply("", FakeReply.ok())
            .reply("MaxArraySize", survey("a b", "", "a_b", "0"))
            .reply("sleep 86400", FakeReply.ok().hang())
            .reply("sbatch", FakeReply.printing("\n5\n"));

    @Test
    void onlyATaskThatSlurmToldWellOfIsMarkedAsPassed() {
        login.reply(QUEUE, FakeReply.printing("5_0|OUT_OF_MEMORY|0|0:09|n1|None|x\n5_1|COMPLETED|0|0:05|n2|None|x\n"))
                .reply(
                        "excerpt",
                        FakeReply.printing(String.join("\0", "a b", "exit-code", "0", "a_b", "exit-code", "0", "")));

        run(FARM);

        assertThat(login.commands())
                .filteredOn(command -> command.script().contains(": >\"$task/passed"))
                .singleElement()
                .extracting(FakeCommand::stdin)
                .asString()
                .endsWith("/a_b\0")
                .doesNotContain("a b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            COMPLETED|0; 0;   PASS;
            FAILED|1792; 7;   FAIL;  exited with 7
            FAILED|32512; 127; ERROR; exited with 127
            FAILED|256;  '';  ERROR; could not be run: last words
            COMPLETED|0; '';  ERROR; with no exit code from its container
            CANCELLED|0; 0;   ERROR; ended as CANCELLED
            NODE_FAIL|0; '';  ERROR; ended as NODE_FAIL
            TIMEOUT|0;   '';  FAIL;  ended as TIMEOUT
            PENDING|0;   '';  ERROR; time ran out: it was PENDING
            """)
    void aTaskPassesOnlyIfItsContainerAndSlurmAgree(
            String ending, String code, Verdict verdict, @Nullable String message) {
        login.reply(QUEUE, FakeReply.printing("5_0|" + ending + "|0:09|n1|None|x\n5_1|COMPLETED|0|0:05|n2|None|x\n"))
                .reply(
                        "excerpt",
                        fields(
                                "a b",
                                "exit-code",
                                code,
                                "a b",
                                "output.log",
                                "first\nlast words\n\n",
                                "a_b",
                                "exit-code",
                                "0"));

        RunResult result = run(FARM);

        assertThat(result.verdict()).isEqualTo(verdict);
        assertThat(result.nodes()).containsExactly(Map.entry("login", Verdict.SKIPPED));
        assertThat(result.jobs().get(0).findings())
                .filteredOn(finding -> finding.labels().containsKey("task"))
                .hasSize(message == null ? 0 : 1)
                .allSatisfy(finding -> {
                    assertThat(finding.message()).contains("task 'a b'", message);
                    assertThat(finding.evidence().orElseThrow().line()).isEqualTo(2);
                });
        assertThat(login.commands().stream()
                        .anyMatch(command -> command.script().contains("scancel --quiet '5_")))
                .isEqualTo(ending.startsWith("PENDING"));
    }

    @Test
    void arraysKeepToTheClustersLimitAndUnderACapWaitForEachOther() {
        login.reply("MaxArraySize", survey("a", "1", "b", "0", "c", "", "d", "", "e", "7"))
                .reply(QUEUE, FakeReply.printing("5|FAILED|256|0:01|n1|None|x\n"));

        Slurm.on(login)
                .submit(new TaskFarm.Builder()
                        .from(FARM)
                        .concurrency(2)
                        .failedOnly(true)
                        .build());

        assertThat(login.commands())
                .filteredOn(command -> command.script().contains("sbatch"))
                .extracting(FakeCommand::stdin)
                .satisfiesExactly(
                        first -> assertThat(first)
                                .contains("names=(a c d)", "--array=0-2%2", "--exclusive", "/dev/kfd")
                                .doesNotContain("afterany"),
                        second -> assertThat(second).contains("names=(e)", "--array=0%2", "--dependency=afterany:5"));
    }

    @Test
    void aRerunWithNothingLeftToDoIsNoPass() {
        login.reply("MaxArraySize", survey("a", "0"));

        RunResult result =
                run(new TaskFarm.Builder().from(FARM).failedOnly(true).build());

        assertThat(result.jobs().get(0).verdict()).isEqualTo(Verdict.SKIPPED);
    }

    private RunResult run(TaskFarm farm) {
        return login.runner()
                .run(Suite.of(
                        "suite",
                        List.of(JobSpec.builder("farm", new SlurmTasksJobFactory(), farm)
                                .build())));
    }

    private static FakeReply survey(String... tasksAndCodes) {
        return fields(
                        "/t",
                        "/i.tar",
                        "/r",
                        "",
                        "MaxArraySize = 1001\nSchedulerParameters = bf_continue,max_array_tasks=3")
                .print(String.join("\0", tasksAndCodes) + "\0");
    }

    private static FakeReply fields(String... fields) {
        return FakeReply.printing(String.join("\0", fields) + "\0");
    }
}
