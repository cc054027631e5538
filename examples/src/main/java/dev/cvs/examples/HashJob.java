package dev.cvs.examples;

import dev.cvs.Numbers;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import java.util.List;

/** A custom job: each node hashes a file that all should have, and is timed. */
final class HashJob implements TrainingJob {
    static final Metric SECONDS = Metric.lower("seconds", "s");

    private final Orchestrator cluster;
    private final HashJobFactory.Config config;
    private final Outcome.Builder outcome = Outcome.builder();
    private ProcessGroup hashing = ProcessGroup.of();
    private List<ProcessStatus> statuses = List.of();

    HashJob(JobContext context, HashJobFactory.Config config) {
        this.cluster = context.orchestrator();
        this.config = config;
    }

    @Override
    public List<Finding> prepare() {
        return cluster.exec(Command.probe("ls " + Shell.path(config.file()))).stream()
                .filter(result -> !result.succeeded())
                .map(result -> Finding.error("no-file", result.explain()).on(result.node()))
                .toList();
    }

    @Override
    public void launch() {
        hashing = cluster.start(
                ProcessGroup.MAIN, Command.of("LC_ALL=C; time -p sha256sum <" + Shell.path(config.file())));
    }

    @Override
    public Progress poll() {
        statuses = hashing.poll();
        statuses.forEach(status -> status.lines().forEach(line -> read(status.node(), line)));
        return Progress.of(statuses);
    }

    @Override
    public Outcome verify() {
        statuses.forEach(status -> status.finding().ifPresent(outcome::addFindings));
        return outcome.build();
    }

    private void read(String node, LogLine line) {
        if (line.text().startsWith("real ")) {
            Numbers.parse(line.text().substring("real ".length()))
                    .ifPresent(seconds -> outcome.addMeasurements(
                            SECONDS.measured(seconds).on(node).shownBy(line)));
        } else if (line.text().endsWith("  -") && !line.text().equals(config.sha256() + "  -")) {
            outcome.addFindings(Finding.fail("wrong-hash", "the file has another hash here")
                    .on(node)
                    .shownBy(line));
        }
    }
}
