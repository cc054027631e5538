package dev.cvs.examples;

import dev.cvs.burnin.DcgmConfig;
import dev.cvs.burnin.DcgmJobFactory;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.rccl.RcclJobFactory;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Locate;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import dev.cvs.training.TorchrunConfig;
import dev.cvs.training.TorchrunJobFactory;
import java.util.List;

/** A suite that decides as it goes: it stops at the first fault, and then runs a diagnosis on the nodes that failed. */
public final class TriageSuite {
    private TriageSuite() {}

    public static Suite suite() {
        JobSpec fabric = JobSpec.builder(
                        "fabric", new RcclJobFactory(), RcclConfig.builder().build())
                .locate(Locate.by("peak_bus_bw").build())
                .addThresholds(Threshold.on("peak_bus_bw").min(300).build())
                .build();
        JobSpec training = JobSpec.builder(
                        "training",
                        new TorchrunJobFactory(),
                        TorchrunConfig.builder().build())
                .build();
        JobSpec diagnosis = JobSpec.builder(
                        "diagnosis",
                        new DcgmJobFactory(),
                        DcgmConfig.builder().level(3).build())
                .onNodes(RunResult::failedNodes)
                .build();
        return Suite.of("triage", List.of(fabric, training, diagnosis)).withStopAtFirstFault(true);
    }

    /** The nodes that may be given a job. */
    public static List<String> fitNodes(Orchestrator cluster) {
        return SuiteRunner.on(cluster).run(suite()).nodesThatAre(Verdict.PASS);
    }
}
