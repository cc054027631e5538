package dev.cvs.slurm;

import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import dev.cvs.testkit.JobContract;

class TasksContractTest extends JobContract<TaskFarm> {
    TasksContractTest() {
        super(new SlurmTasksJobFactory());
    }

    @Override
    protected TaskFarm config() {
        return TaskFarm.builder()
                .tasks("/t")
                .archive("/i.tar")
                .results("/r")
                .concurrency(2)
                .build();
    }

    @Override
    protected FakeOrchestrator healthyCluster() {
        return FakeOrchestrator.of("login,other")
                .reply("", FakeReply.ok())
                .reply("MaxArraySize", fields("/t", "/i.tar", "/r", "", "MaxArraySize = 1001", "a", ""))
                .reply("sbatch", FakeReply.printing("\n5\n"))
                .reply(TasksJobTest.QUEUE, FakeReply.printing("5_0|COMPLETED|0|0:05|n2|None|x\n"))
                .reply("sleep 86400", FakeReply.ok().hang())
                .reply("excerpt", fields("a", "exit-code", "0"));
    }

    private static FakeReply fields(String... fields) {
        return FakeReply.printing(String.join("\0", fields) + "\0");
    }
}
