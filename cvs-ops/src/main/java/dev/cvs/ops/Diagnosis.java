package dev.cvs.ops;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.Diagnoses;
import dev.cvs.result.Finding;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.slurm.JobId;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Says why a job died, and which node to take out, from whatever the job left, as {@code cvs diagnose} does. It is immutable, and
 * each {@code with} method returns a changed copy.
 */
public final class Diagnosis {
    /** What a node or a rank had to do with the failure. */
    public enum Role {
        /** The failure began there. */
        CULPRIT,
        /** The evidence points there, but does not decide. */
        SUSPECT,
        /** It failed because another did. */
        VICTIM
    }

    /** The kind of a cause. */
    public enum Category {
        /** A GPU. */
        GPU,
        /** An adapter or a link. */
        NETWORK,
        /** The server or its system. */
        HOST,
        /** The job's own code, data or settings. */
        SOFTWARE,
        /** The time limit, pre-emption or a cancel. */
        SCHEDULER,
        /** The output does not tell. */
        UNKNOWN
    }

    private final List<Path> paths;
    private final Supplier<Optional<SlurmRecord>> slurm;
    private final Optional<Orchestrator> cluster;

    private Diagnosis(List<Path> paths, Supplier<Optional<SlurmRecord>> slurm, Optional<Orchestrator> cluster) {
        this.paths = paths;
        this.slurm = slurm;
        this.cluster = cluster;
    }

    /** Takes these files and folders as the output of one job: its logs, kernel logs and flight-recorder dumps. */
    public static Diagnosis of(List<Path> paths) {
        return new Diagnosis(List.copyOf(paths), Optional::empty, Optional.empty());
    }

    /** Also asks Slurm, on the first node of {@code login}, for the job's nodes, state and output files. Those are read on this machine. */
    public Diagnosis withSlurmJob(Orchestrator login, JobId job) {
        return new Diagnosis(paths, () -> Optional.of(SlurmRecord.ask(login, job)), cluster);
    }

    /** Also reads the kernel logs of those of these nodes that the job ran on, from the job's start. It changes nothing on them. */
    public Diagnosis withKernelLogsOf(Orchestrator nodes) {
        return new Diagnosis(paths, slurm, Optional.of(nodes));
    }

    /**
     * Reads the output, and reasons about it.
     *
     * @throws ConfigException if a path does not exist, or there is nothing to read
     */
    public Result run() {
        Instant started = Instant.now();
        Optional<SlurmRecord> job = slurm.get();
        JobOutput output = JobOutput.read(paths, job);
        cluster.ifPresent(output::readKernelLogs);
        Inquest inquest = new Inquest(output, job);
        return new Result(Diagnoses.result(inquest.nodes(), inquest.findings(), inquest.foundCause(), started));
    }

    /**
     * One statement about the failure.
     *
     * @param role absent if it is about the job as a whole
     * @param finding with the node, the line that shows it, and the labels {@code rank}, {@code device} and {@code next}
     */
    public record Cause(Optional<Role> role, Category category, Finding finding) {}

    /**
     * What a diagnosis found.
     *
     * @param run {@code FAIL} if the job failed, whoever is to blame; {@code PASS} if it ended well; otherwise {@code ERROR}
     */
    public record Result(RunResult run) {
        /** The findings that have a category, the most telling first. */
        public List<Cause> causes() {
            return run.jobs().stream()
                    .flatMap(job -> job.findings().stream())
                    .filter(finding -> finding.labels().containsKey(Diagnoses.CATEGORY))
                    .map(finding -> new Cause(
                            Optional.ofNullable(finding.labels().get(Diagnoses.ROLE))
                                    .map(role -> Role.valueOf(Ascii.toUpperCase(role))),
                            Category.valueOf(Ascii.toUpperCase(
                                    requireNonNull(finding.labels().get(Diagnoses.CATEGORY)))),
                            finding))
                    .toList();
        }

        /** The nodes to leave out of the next try: those at fault, and the suspects. */
        public List<String> exclude() {
            return List.copyOf(Maps.filterValues(run.nodes(), verdict -> verdict != Verdict.SKIPPED)
                    .keySet());
        }
    }
}
