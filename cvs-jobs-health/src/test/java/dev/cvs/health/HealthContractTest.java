package dev.cvs.health;

import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import dev.cvs.testkit.JobContract;
import java.util.Optional;
import org.junit.jupiter.api.Nested;

class HealthContractTest {
    @Nested
    class Health extends JobContract<HealthConfig> {
        Health() {
            super(new HealthJobFactory());
        }

        @Override
        protected HealthConfig config() {
            return HealthConfig.builder()
                    .addChecks("script")
                    .addScript(new HealthConfig.Script("scratch", "touch /scratch/probe", Optional.empty()))
                    .build();
        }

        @Override
        protected FakeOrchestrator healthyCluster() {
            return FakeOrchestrator.of("n[1-2]").reply("touch /scratch/probe", FakeReply.printing("0x:0\nend:\n"));
        }
    }

    @Nested
    class Collective extends JobContract<TorchCollectiveConfig> {
        Collective() {
            super(new TorchCollectiveJobFactory());
        }

        @Override
        protected TorchCollectiveConfig config() {
            return TorchCollectiveConfig.builder().build();
        }

        @Override
        protected FakeOrchestrator healthyCluster() {
            return FakeOrchestrator.of("n[1-2]")
                    .reply("/proc/net/tcp", FakeReply.ok())
                    .reply("- --survey", FakeReply.printing("torch=2.9\ngpus=1\n"))
                    .reply(
                            "'--first=0'",
                            FakeReply.printing("cvs-collective rank=0 wrong=0 done\n")
                                    .print("cvs-collective bytes=1000000000 seconds=0.500000000 done\n"))
                    .reply("'--first=1'", FakeReply.printing("cvs-collective rank=1 wrong=0 done\n"));
        }
    }
}
