package dev.cvs.training;

import dev.cvs.job.TrainingJobFactory;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import dev.cvs.testkit.JobContract;
import org.junit.jupiter.api.Nested;

class TrainingContractTest {
    private static final String MEGATRON_LOG = Logs.megatron(1, 10, 10) + Logs.DONE;

    abstract static class Framework<C> extends JobContract<C> {
        private final C config;
        private final String log;

        Framework(TrainingJobFactory<C> factory, C config, String log) {
            super(factory);
            this.config = config;
            this.log = log;
        }

        @Override
        protected C config() {
            return config;
        }

        @Override
        protected FakeOrchestrator healthyCluster() {
            return FakeOrchestrator.of("n[1-2]").training(8, FakeReply.printing(log));
        }
    }

    @Nested
    class Megatron extends Framework<MegatronConfig> {
        Megatron() {
            super(
                    new MegatronJobFactory(),
                    MegatronConfig.builder()
                            .model(MegatronConfig.Model.LLAMA3)
                            .modelSize("8")
                            .build(),
                    MEGATRON_LOG);
        }
    }

    @Nested
    class Primus extends Framework<PrimusConfig> {
        Primus() {
            super(
                    new PrimusJobFactory(),
                    PrimusConfig.builder()
                            .backend(PrimusConfig.Backend.MEGATRON)
                            .experiment("run.yaml")
                            .build(),
                    MEGATRON_LOG);
        }
    }

    @Nested
    class TorchTitan extends Framework<TorchTitanConfig> {
        TorchTitan() {
            super(
                    new TorchTitanJobFactory(),
                    TorchTitanConfig.builder().configFile("run.toml").build(),
                    Logs.steps(1, 10, Logs::titan));
        }
    }

    @Nested
    class MaxText extends Framework<MaxTextConfig> {
        MaxText() {
            super(
                    new MaxTextJobFactory(),
                    MaxTextConfig.builder().model("llama3-8b").build(),
                    Logs.steps(0, 9, Logs::maxText));
        }
    }

    @Nested
    class Torchrun extends Framework<TorchrunConfig> {
        Torchrun() {
            super(new TorchrunJobFactory(), TorchrunConfig.builder().build(), "");
        }

        @Override
        protected FakeOrchestrator healthyCluster() {
            return TorchrunTest.cluster(2, (node, log) -> log);
        }
    }
}
