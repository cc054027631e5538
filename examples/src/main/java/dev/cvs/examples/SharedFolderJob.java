package dev.cvs.examples;

import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.result.Finding;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Shows that every node sees a file that the head has written. It is a job in stages, since the nodes play different parts. */
final class SharedFolderJob implements TrainingJob {
    private final JobContext context;
    private final Orchestrator head;
    private final String file;
    private final Set<String> readers = new HashSet<>();
    private ProcessGroup processes = ProcessGroup.of();
    private List<ProcessStatus> statuses = List.of();
    private boolean prepared;

    SharedFolderJob(JobContext context, String folder) {
        this.context = context;
        head = context.orchestrator().on(context.nodes().subList(0, 1));
        file = Shell.path(folder + "/" + context.id());
    }

    @Override
    public List<Finding> prepare() {
        prepared = true;
        return head.exec(Command.probe("echo seen >" + file)).stream()
                .flatMap(result -> result.obstacle().stream())
                .toList();
    }

    @Override
    public void launch() {
        String script = "for try in {1..60}; do cat " + file + " 2>/dev/null && exit; sleep 1; done; exit 1";
        processes = context.orchestrator().start(ProcessGroup.MAIN, Command.of(script));
    }

    @Override
    public Progress poll() {
        statuses = processes.poll();
        statuses.stream()
                .filter(status ->
                        status.lines().stream().anyMatch(line -> line.text().equals("seen")))
                .forEach(status -> readers.add(status.node()));
        return Progress.of(statuses);
    }

    @Override
    public Outcome verify() {
        Outcome.Builder outcome = Outcome.builder().checked(readers);
        statuses.forEach(status -> status.finding().ifPresent(outcome::addFindings));
        return outcome.build();
    }

    @Override
    public void close() {
        if (prepared) {
            head.exec(Command.probe("rm -f " + file));
        }
    }
}
