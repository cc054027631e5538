package dev.cvs.ops;

import static com.google.common.base.Preconditions.checkState;

import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;

/**
 * A quick acceptance of simulated servers, which is cancelled, resumed and stopped. All nodes answer as the first one does.
 * {@code tools/bench/scale} runs it.
 */
final class ScaleBenchmark {

    private ScaleBenchmark() {}

    /** Takes the number of nodes and a new folder. */
    public static void main(String[] arguments) {
        Path folder = Path.of(arguments[1]);
        GpuServers servers = new GpuServers(folder.resolve("nodes"), "n[1-" + arguments[0] + "]")
                .add("n1", GpuServers.Build.of("nvidia"))
                .allLike("n1");
        Acceptance.Plan plan =
                Acceptance.on(servers.cluster).withLevel(Acceptance.Level.QUICK).plan();
        SuiteRunner runner = servers.cluster.runner().withRunFolder(folder.resolve("run"));
        boolean cancelled = runner.withListener(new RunListener() {
                    @Override
                    public void jobFinished(JobResult result) {
                        if (result.name().equals("compute")) {
                            Thread.currentThread().interrupt();
                        }
                    }
                })
                .run(plan.suite())
                .cancelled();
        checkState(cancelled && Thread.interrupted());
        checkState(runner.resume(plan.suite()).verdict() == Verdict.PASS);
        checkState(runner.stop(plan.suite()).isEmpty());
    }
}
