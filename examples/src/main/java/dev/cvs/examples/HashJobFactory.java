package dev.cvs.examples;

import dev.cvs.Help;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import java.util.List;

/** Makes {@link HashJob} the job type {@code hash}. It is listed in {@code META-INF/services}. */
public final class HashJobFactory implements TrainingJobFactory<HashJobFactory.Config> {
    /** The keys under {@code config}. */
    public record Config(
            @Help("A file on the nodes.") String file,
            @Help("The hash that it should have.") String sha256) {}

    public HashJobFactory() {}

    @Override
    public String type() {
        return "hash";
    }

    @Override
    public String description() {
        return "Checks that every node reads a file correctly, and how fast.";
    }

    @Override
    public Class<Config> configClass() {
        return Config.class;
    }

    @Override
    public List<Metric> metrics(Config config) {
        return List.of(HashJob.SECONDS);
    }

    @Override
    public TrainingJob create(JobContext context, Config config) {
        return new HashJob(context, config);
    }
}
