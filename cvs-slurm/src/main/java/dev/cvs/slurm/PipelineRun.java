package dev.cvs.slurm;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import dev.cvs.Shell;
import dev.cvs.result.RunResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A {@link Pipeline} that has been submitted. All that it knows is in its folder, so anyone can pick it up again. */
public final class PipelineRun {
    private static final String MANIFEST = "jobs.tsv";
    private static final Pattern ENTRY = Pattern.compile("([\\w-]+)\t([1-9]\\d{0,9})");

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Slurm slurm;
    private final String folder;
    private final Map<String, JobId> jobs;

    private PipelineRun(Slurm slurm, String folder, Map<String, JobId> jobs) {
        this.slurm = slurm;
        this.folder = folder;
        this.jobs = ImmutableMap.copyOf(jobs);
    }

    static PipelineRun submit(Slurm slurm, Pipeline pipeline) {
        PipelineInputs inputs = PipelineInputs.of(pipeline);
        String folder = slurm.login.runForUser(
                "cannot submit the pipeline", LoginHost.script("pipeline-claim.sh", Shell.path(pipeline.folder())));
        PipelineJobs plan = new PipelineJobs(pipeline, inputs, folder);
        Map<String, JobId> jobs = new LinkedHashMap<>();
        try {
            inputs.upload(slurm.login, folder);
            slurm.submitAllOrNone(submitted -> {
                Function<BatchJob, JobId> submit = job -> {
                    submitted.add(slurm.submit(job));
                    return submitted.get(submitted.size() - 1);
                };
                jobs.putAll(plan.submitSuites(submit));
                // The report job may start at once, and reads this.
                new PipelineRun(slurm, folder, jobs).saveManifest();
                jobs.put(PipelineJobs.REPORT, submit.apply(plan.report(jobs.values())));
                new PipelineRun(slurm, folder, jobs).saveManifest();
            });
        } catch (RuntimeException e) {
            // The folder was empty, and is left so for the next attempt.
            Slurm.undo(
                    e,
                    () -> slurm.login.run(
                            "cannot tidy up",
                            "cd " + Shell.quote(folder) + " && rm -rf inputs slurm-logs " + MANIFEST));
            throw e;
        }
        return new PipelineRun(slurm, folder, jobs);
    }

    static PipelineRun open(Slurm slurm, String folder) {
        String complaint = Shell.quote(folder + " is not the folder of a pipeline: it has no " + MANIFEST);
        List<String> lines = slurm.login
                .runForUser(
                        "cannot read " + folder,
                        "{ CDPATH= cd " + Shell.path(folder) + " && pwd && cat " + MANIFEST
                                + "; } 2>/dev/null || { echo " + complaint + " >&2; exit 2; }")
                .lines()
                .toList();
        Map<String, JobId> jobs = new LinkedHashMap<>();
        for (int i = 1; i < lines.size(); i++) {
            Matcher entry = ENTRY.matcher(lines.get(i).strip());
            if (entry.matches()) {
                jobs.put(entry.group(1), JobId.parse(entry.group(2)));
            } else if (!lines.get(i).isBlank()) {
                throw new ConfigException(
                        lines.get(0) + "/" + MANIFEST + ":" + i + ": not a name, a tab and a job's number");
            }
        }
        return new PipelineRun(slurm, lines.get(0), jobs);
    }

    /** The absolute path of its folder on the cluster. */
    public String folder() {
        return folder;
    }

    /** Its jobs by name, in order. The last is {@code report}. */
    public Map<String, JobId> jobs() {
        return jobs;
    }

    /**
     * Waits as {@link Slurm#await} does, until the report job is over too, and sums the pipeline up.
     *
     * @param listener is given the jobs' statuses whenever Slurm has been asked
     */
    public PipelineSummary await(Duration timeout, Consumer<List<JobStatus>> listener) {
        return summarize(slurm.track(jobs.values()).await(timeout, listener));
    }

    /**
     * Does what the report job does, with the jobs as they stand now: puts each job's log beside its results, and writes
     * {@code summary.txt} and {@code summary.json}.
     */
    public PipelineSummary summarize() {
        return summarize(slurm.track(jobs.values()).lookWithin(PATIENCE));
    }

    /** Cancels every job, the report job too, waits until they have left the queue, and sums the pipeline up. */
    public PipelineSummary cancel() {
        // Later jobs go first, or the end of one would start the next.
        slurm.cancel(Lists.reverse(slurm.status(jobs.values())).stream()
                .filter(this::isOurs)
                .map(JobStatus::id)
                .toList());
        removeInputs();
        return summarize();
    }

    /** Copies its folder to the runner, as a new folder of this path. */
    public void download(Path target) {
        try {
            Path parent = Files.createDirectories(
                    requireNonNull(target.toAbsolutePath().getParent()));
            Path partial = Files.createTempDirectory(parent, ".cvs-download");
            try {
                Files.move(slurm.login.download(folder, partial), target);
            } finally {
                MoreFiles.deleteRecursively(partial, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        } catch (IOException e) {
            throw new CvsException("cannot copy " + folder + " to " + target + ": " + e, e);
        }
    }

    private PipelineSummary summarize(List<JobStatus> statuses) {
        List<String> names = jobs.keySet().stream()
                .filter(name -> !name.equals(PipelineJobs.REPORT))
                .toList();
        String pairs = names.stream().map(name -> name + " " + jobs.get(name)).collect(joining(" "));
        List<String> gathered = slurm.login
                .run("cannot gather the logs", LoginHost.script("pipeline-gather.sh", Shell.quote(folder), pairs))
                .lines()
                .toList();
        if (gathered.size() != names.size()) {
            throw new SlurmException(
                    SlurmException.Kind.UNAVAILABLE, "cannot gather the logs", "the answer is not whole");
        }
        Map<JobId, JobStatus> byId = statuses.stream()
                .collect(toMap(
                        JobStatus::id,
                        status -> isOurs(status) ? status : JobTracker.unknown(status.id()),
                        (one, same) -> one));
        PipelineSummary summary = new PipelineSummary(Streams.zip(
                        names.stream(),
                        gathered.stream(),
                        (name, line) -> entry(name, requireNonNull(byId.get(jobs.get(name))), line))
                .toList());
        // Once Slurm has forgotten a job, an earlier summary is all that tells how it ended.
        boolean forgotten =
                summary.entries().stream().anyMatch(entry -> entry.status().state() == JobState.UNKNOWN);
        if (!forgotten
                || !slurm.login
                        .attempt("[ -s " + Shell.quote(folder + "/summary.json") + " ]", "")
                        .succeeded()) {
            save("summary.txt", summary.toTable());
            save("summary.json", summary.toJson());
        }
        return summary;
    }

    /** A folder may have come from another cluster, where the same number is a stranger's job. */
    private boolean isOurs(JobStatus status) {
        return jobs.entrySet().stream()
                .anyMatch(job -> job.getValue().equals(status.id())
                        && PipelineJobs.slurmName(job.getKey()).equals(status.name()));
    }

    private PipelineSummary.Entry entry(String name, JobStatus status, String gathered) {
        Optional<String> lastLine = Optional.of(
                        gathered.substring(gathered.indexOf(' ') + 1).strip())
                .filter(line -> !line.isEmpty());
        if (!gathered.startsWith("yes")) {
            return new PipelineSummary.Entry(name, status, Optional.empty(), lastLine);
        }
        try (TempFolder scratch = new TempFolder()) {
            Path copy = slurm.login.download(folder + "/" + name + "/" + RunResult.FILE_NAME, scratch.folder);
            return new PipelineSummary.Entry(name, status, Optional.of(RunResult.read(copy)), lastLine);
        } catch (IOException | ConfigException e) {
            String why = String.valueOf(e.getMessage()).replaceFirst("^\\S*/" + RunResult.FILE_NAME + ":?", "");
            return new PipelineSummary.Entry(
                    name, status, Optional.empty(), Optional.of("its result cannot be read:" + why));
        }
    }

    private void saveManifest() {
        save(MANIFEST, Joiner.on('\n').withKeyValueSeparator('\t').join(jobs) + "\n");
    }

    private void removeInputs() {
        slurm.login.run("cannot tidy up", "rm -rf " + Shell.quote(folder + "/" + PipelineInputs.FOLDER));
    }

    private void save(String file, String content) {
        String path = Shell.quote(folder + "/" + file);
        slurm.login.run(
                "cannot write " + file,
                "new=" + path + ".$HOSTNAME.$$; cat >\"$new\" && mv -f \"$new\" " + path,
                content);
    }
}
