package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.command.OutputMetric;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.ScriptJobFactory;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.AdditionalAnswers;

/** The {@code command} type passes the contract, and the contract catches job types that break it. */
class JobContractTest extends JobContract<CommandConfig> {
    private static final Metric SPEED = Metric.higher("speed", "GB/s");

    JobContractTest() {
        super(new CommandJobFactory());
    }

    @Override
    protected CommandConfig config() {
        return CommandConfig.builder()
                .run("./bench")
                .addMetrics(
                        OutputMetric.named("speed", "speed (\\S+)").unit("GB/s").build())
                .build();
    }

    @Override
    protected FakeOrchestrator healthyCluster() {
        return FakeOrchestrator.of("n[1-2]").reply("./bench", FakeReply.printing("speed 5\n"));
    }

    record Config(String script) {}

    /** A sound job type, for the tests to spoil. */
    static class Speed extends ScriptJobFactory<Config> {
        Speed() {
            super("speed", "Measures speed.", Config.class, SPEED);
        }

        @Override
        protected String script(Config config) {
            return config.script();
        }

        @Override
        protected void judge(Config config, String node, List<LogLine> output, Outcome.Builder outcome) {
            output.stream()
                    .filter(line -> line.text().equals("speed 5"))
                    .forEach(line -> outcome.addMeasurements(SPEED.measured(5).on(node)));
        }
    }

    @Test
    void catchesAPassWithoutEvidence() {
        JobContract<Config> contract = judging((output, outcome) -> outcome.addChecked("n1", "n2"));

        assertThatThrownBy(contract::neverPassesWhenCommandsPrintNothingAndExitWithZero)
                .hasMessageContainingAll("the run with silence from step 1 of 2 (start)", "PASS");
    }

    @Test
    void catchesAReaderThatThrowsOnGarbage() {
        JobContract<Config> contract = judging((output, outcome) -> outcome.addChecked("n1", "n2")
                .addMeasurements(
                        SPEED.measured(Double.parseDouble(output.get(0).text().substring(6)))));

        assertThatThrownBy(contract::neverPassesWhenCommandsPrintGarbage).hasMessageContaining("NumberFormatException");
    }

    @Test
    void catchesALabelThatIsNotDeclared() {
        JobContract<Config> contract = judging((output, outcome) ->
                outcome.addChecked("n1", "n2").addMeasurements(SPEED.measured(1).labelled(Map.of("size", "8"))));

        assertThatThrownBy(contract::passesOnAHealthyClusterWithTheSameCommandsEachTime)
                .hasMessageContaining("not declared");
    }

    @Test
    void catchesCommandsThatChangeFromRunToRun() {
        JobContract<Config> contract = contractOf(new Speed() {
            @Override
            protected String script(Config config) {
                return config.script() + " " + UUID.randomUUID();
            }
        });

        assertThatThrownBy(contract::passesOnAHealthyClusterWithTheSameCommandsEachTime)
                .hasMessageContaining("resumed");
        assertThatThrownBy(contract::planningAndCreatingTouchNoNode).hasMessageContaining("a second plan");
    }

    @Test
    void catchesAJobThatAResumedRunCannotRepeat(@TempDir Path scratch) {
        JobContract<Config> contract =
                contractOf(staged(nodes -> nodes.exec(Command.of("./bench " + UUID.randomUUID()))));

        assertThatThrownBy(() -> contract.comesOutTheSameWhenItsRunnerDiesAndTheRunIsResumed(scratch))
                .hasMessageContainingAll("resumed from before start, call 2", "did not repeat");
    }

    @Test
    void catchesAnUploadWhoseFailureIsIgnored(@TempDir Path folder) {
        JobContract<Config> contract = contractOf(staged(nodes -> nodes.upload(folder, "data")));

        assertThatThrownBy(contract::neverPassesWhenFilesCannotBeMoved)
                .hasMessageContainingAll("full disk from step 1 of 3 (transfer)", "PASS");
    }

    @Test
    void catchesATypeThatIsNotRegistered() {
        assertThatThrownBy(contractOf(new Speed())::canBeFoundByItsNameAndUsedFromJava)
                .hasMessageContaining("unknown job type 'speed'");
    }

    @Test
    void aScriptThatFloodsItsLogOrFailsSparesTheOtherNodes() {
        FakeOrchestrator cluster = FakeOrchestrator.of("n[1-3]")
                .reply("", FakeReply.printing("speed 5\n"))
                .replyOn("n2", "", FakeReply.printing("speed 5\n".repeat(140_000)))
                .replyOn("n3", "", FakeReply.printing("speed 5\nno disk\n").exit(1));

        JobResult job = cluster.runner()
                .run(Jobs.suite(JobSpec.builder("speed", new Speed(), new Config("./bench"))))
                .jobs()
                .get(0);

        assertThat(job.nodes().values()).containsExactly(Verdict.PASS, Verdict.ERROR, Verdict.FAIL);
        assertThat(job.findings()).extracting(Finding::code).containsExactly("output-cut", "exit-code");
        assertThat(job.findings().get(1).evidence().map(LogLine::text)).contains("no disk");
    }

    private JobContract<Config> judging(BiConsumer<List<LogLine>, Outcome.Builder> judge) {
        return contractOf(new Speed() {
            @Override
            protected void judge(Config config, String node, List<LogLine> output, Outcome.Builder outcome) {
                judge.accept(output, outcome);
            }
        });
    }

    /** The sound job type, with a step of its own before the work. */
    private static TrainingJobFactory<Config> staged(Consumer<Orchestrator> step) {
        TrainingJobFactory<Config> sound = new Speed();
        @SuppressWarnings("unchecked")
        TrainingJobFactory<Config> type = mock(TrainingJobFactory.class, AdditionalAnswers.delegatesTo(sound));
        doAnswer(call -> {
                    JobContext context = call.getArgument(0);
                    step.accept(context.orchestrator());
                    return sound.create(context, call.getArgument(1));
                })
                .when(type)
                .create(any(), any());
        return type;
    }

    private JobContract<Config> contractOf(TrainingJobFactory<Config> type) {
        return new JobContract<>(type) {
            @Override
            protected Config config() {
                return new Config("./bench");
            }

            @Override
            protected FakeOrchestrator healthyCluster() {
                return JobContractTest.this.healthyCluster();
            }
        };
    }
}
