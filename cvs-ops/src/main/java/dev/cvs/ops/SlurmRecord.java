package dev.cvs.ops;

import com.google.common.primitives.Longs;
import dev.cvs.ConfigException;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.slurm.JobId;
import dev.cvs.slurm.JobState;
import dev.cvs.slurm.JobStatus;
import dev.cvs.slurm.Slurm;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What Slurm knows of a job.
 *
 * @param files its standard output and error
 * @param lost the nodes whose failure ended it
 */
record SlurmRecord(
        JobStatus status, Optional<Instant> start, Optional<Instant> end, List<Path> files, List<String> lost) {
    /** The controller forgets a job within minutes. Before 24.05 the database has no file names, so the usual one is taken. */
    private static final String SCRIPT = """
            export SLURM_TIME_FORMAT=%s
            IFS='|' read -r state end nodes < <(sacct -nPXj "$job" -o State,End,NodeList)
            echo "end=$end"
            [ "$state" != NODE_FAIL ] || sacctmgr -nP show event where "nodes=$nodes" \\
              "start=$(date -d "@$((end - 2))" +%FT%T)" format=NodeName,Start,State |
              while IFS='|' read -r node since state; do
                if [[ $state == DOWN* ]] && ((since >= end - 2 && since <= end + 2)); then echo "lost=$node"; fi
              done
            scontrol show job "$job" | sed -nE 's/^ *Std(Out|Err)=/file=/p; s/^ *StartTime=([0-9]+) .*/start=\\1/p' | grep . && exit
            sacct -nPXj "$job" -o Start | sed 's/^/start=/'
            sacct -nPXj "$job" --expand-patterns --delimiter $'\\n' -o StdOut,StdErr | sed -n 's|^/|file=/|p' | grep . ||
              sacct -nPXj "$job" -o WorkDir | sed "s|.*|file=&/slurm-$job.out|"
            """;

    static SlurmRecord ask(Orchestrator login, JobId job) {
        JobStatus status = Slurm.on(login).status(List.of(job)).get(0);
        if (status.state() == JobState.UNKNOWN) {
            throw new ConfigException("Slurm does not know the job " + job);
        }
        List<String> lines = login.on(List.of(login.nodes().get(0).name()))
                .exec(Command.of("job=" + Shell.quote(job.toString()) + "\n" + SCRIPT))
                .get(0)
                .stdout()
                .lines()
                .toList();
        return new SlurmRecord(
                status,
                time(lines, "start="),
                time(lines, "end="),
                values(lines, "file=/")
                        .distinct()
                        .map(path -> Path.of("/", path))
                        .toList(),
                values(lines, "lost=").distinct().toList());
    }

    private static Optional<Instant> time(List<String> lines, String prefix) {
        return values(lines, prefix)
                .flatMap(seconds -> Stream.ofNullable(Longs.tryParse(seconds)))
                .map(Instant::ofEpochSecond)
                .findFirst();
    }

    private static Stream<String> values(List<String> lines, String prefix) {
        return lines.stream().filter(line -> line.startsWith(prefix)).map(line -> line.substring(prefix.length()));
    }

    /** The end that Slurm itself brought about, if it did. */
    Optional<FailureCause> cause() {
        return Optional.ofNullable(
                switch (status.state()) {
                    case TIMEOUT, DEADLINE -> FailureCause.TIME_LIMIT;
                    case PREEMPTED -> FailureCause.PREEMPTED;
                    case CANCELLED -> FailureCause.CANCELLED;
                    case OUT_OF_MEMORY -> FailureCause.OUT_OF_MEMORY;
                    case NODE_FAIL -> FailureCause.NODE_FAILURE;
                    default -> null;
                });
    }
}
