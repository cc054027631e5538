package dev.cvs.examples;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.command.OutputMetric;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.HealthJobFactory;
import dev.cvs.result.JobResult;
import dev.cvs.result.Metric;
import dev.cvs.result.Threshold;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.RunHandle;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Builds a cluster and a suite with no YAML, and follows the run through a handle. It measures this machine. */
public final class CustomSuite {
    private CustomSuite() {}

    /** A health check, and then a write test for each block size on the nodes that passed it. */
    static Suite suite() {
        HealthConfig checks = HealthConfig.builder()
                .addChecks("free-memory")
                .putOptions("free-memory", Map.of("min", "16MiB"))
                .build();
        List<JobSpec> jobs = new ArrayList<>();
        jobs.add(JobSpec.builder("health", new HealthJobFactory(), checks).build());
        for (String block : List.of("64K", "1M")) {
            jobs.add(JobSpec.builder("disk", new CommandJobFactory(), write(block))
                    .putLabels("block", block)
                    .addNeeds("health")
                    .timeout(Duration.ofMinutes(5))
                    .addThresholds(Threshold.on("seconds").max(120).build())
                    .build());
        }
        return Suite.of("custom", jobs);
    }

    private static CommandConfig write(String block) {
        return CommandConfig.builder()
                .run("LC_ALL=C dd if=/dev/zero of=probe count=4 conv=fsync bs=" + block)
                .addMetrics(OutputMetric.named("seconds", "copied, (\\S+) s")
                        .unit("s")
                        .better(Metric.Better.LOWER)
                        .build())
                .build();
    }

    public static void main(String[] args) {
        Cluster cluster = Cluster.builder()
                .orchestrator("local")
                .nodes(Node.list("n[1-2]"))
                .build();
        RunListener progress = new RunListener() {
            @Override
            public void jobFinished(JobResult job) {
                System.out.println(job.title() + ": " + job.verdict());
            }
        };
        try (Orchestrator nodes = Orchestrator.open(cluster);
                RunHandle run = SuiteRunner.on(nodes).withListener(progress).start(suite())) {
            if (run.await(Duration.ofMinutes(10)).isEmpty()) {
                run.cancel();
            }
            System.out.println(run.await().nodes());
        }
    }
}
