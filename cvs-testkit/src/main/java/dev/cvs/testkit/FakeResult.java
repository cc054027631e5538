package dev.cvs.testkit;

import com.google.common.collect.ImmutableMap;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Makes a {@link RunResult} for a test of code that reads one. The engine works out its verdicts, so they fit its findings.
 * Each job judges each node alone. It is immutable; each method returns a changed copy.
 *
 * <pre>{@code
 * RunResult result = FakeResult.on("n[1-4]").job("health", FakeJob.ok().failOn("n3", "gpu-count", "7 GPUs")).build();
 * }</pre>
 */
public final class FakeResult {
    private final String hostList;
    private final Map<String, FakeJob> jobs;

    private record NoKeys() {}

    /** Only its stand-in ever runs. */
    private record FakeType(String type, List<Metric> metrics) implements TrainingJobFactory<NoKeys> {
        @Override
        public String description() {
            return "A job of a fake result.";
        }

        @Override
        public Class<NoKeys> configClass() {
            return NoKeys.class;
        }

        @Override
        public List<Metric> metrics(NoKeys config) {
            return metrics;
        }

        @Override
        public boolean judgesNodesAlone(NoKeys config) {
            return true;
        }

        @Override
        public TrainingJob create(JobContext context, NoKeys config) {
            throw new UnsupportedOperationException("a fake result runs nothing");
        }
    }

    private FakeResult(String hostList, Map<String, FakeJob> jobs) {
        this.hostList = hostList;
        this.jobs = jobs;
    }

    /** A run on the nodes of a host list, so far with no job. */
    public static FakeResult on(String hostList) {
        return new FakeResult(hostList, Map.of());
    }

    /** Adds a job, whose name is also its type. */
    public FakeResult job(String name, FakeJob job) {
        return new FakeResult(
                hostList,
                ImmutableMap.<String, FakeJob>builder()
                        .putAll(jobs)
                        .put(name, job)
                        .buildOrThrow());
    }

    /** The result. It needs at least one job. */
    public RunResult build() {
        FakeOrchestrator cluster = FakeOrchestrator.of(hostList);
        List<JobSpec> specs = new ArrayList<>();
        jobs.forEach((name, job) -> {
            List<Metric> metrics = job.values.stream()
                    .map(value -> Metric.neutral(value.metric(), ""))
                    .distinct()
                    .toList();
            cluster.job(name, job);
            specs.add(JobSpec.builder(name, new FakeType(name, metrics), new NoKeys())
                    .timeout(Duration.ofHours(1).plus(job.length.orElse(Duration.ZERO)))
                    .build());
        });
        return SuiteRunner.on(cluster).run(Suite.of("fake", specs));
    }
}
