package dev.cvs.examples;

import dev.cvs.Help;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import java.util.List;

/** The job type {@code shared-folder}. */
public final class SharedFolderJobFactory implements TrainingJobFactory<SharedFolderJobFactory.Config> {
    /** The keys under {@code config}. */
    public record Config(
            @Help("A folder that all nodes should share.") String folder) {}

    @Override
    public String type() {
        return "shared-folder";
    }

    @Override
    public String description() {
        return "Checks that every node sees what the head writes.";
    }

    @Override
    public Class<Config> configClass() {
        return Config.class;
    }

    @Override
    public List<Metric> metrics(Config config) {
        return List.of();
    }

    @Override
    public TrainingJob create(JobContext context, Config config) {
        return new SharedFolderJob(context, config.folder());
    }
}
