package dev.cvs.examples;

import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import dev.cvs.testkit.JobContract;
import dev.cvs.training.FrameworkConfig;

class TrainerContractTest extends JobContract<FrameworkConfig> {
    TrainerContractTest() {
        super(new TrainerJobFactory());
    }

    @Override
    protected FrameworkConfig config() {
        return FrameworkConfig.builder().script("/shared/train.py").steps(2).build();
    }

    @Override
    protected FakeOrchestrator healthyCluster() {
        return FakeOrchestrator.of("n[1-2]")
                .training(8, FakeReply.printing("step 1: loss 4.2 grad_norm 1.5\nstep 2: loss 4.1 grad_norm 1.4\n"));
    }
}
