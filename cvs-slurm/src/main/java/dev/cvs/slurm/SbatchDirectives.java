package dev.cvs.slurm;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import com.google.common.base.CharMatcher;
import com.google.common.math.LongMath;
import dev.cvs.Shell;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.HostList;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns a {@link BatchJob} into sbatch's options and script. */
final class SbatchDirectives {
    private static final String LOAD_MODULES = Bundled.script(SbatchDirectives.class, "load-modules.sh");
    private static final Pattern PLAIN = Pattern.compile("[\\w@%+:,./=~\\[\\]-]+");

    private SbatchDirectives() {}

    static void checkLine(String what, String text) {
        checkArgument(!text.isBlank(), "%s is empty", what);
        checkArgument(CharMatcher.javaIsoControl().matchesNoneOf(text), "%s cannot hold a control character", what);
    }

    /** A backslash in the output's path stops Slurm from filling in the job's number. */
    static void checkFolder(String what, String path) {
        checkLine(what, path);
        checkArgument(!path.contains("\\"), "%s cannot hold a backslash", what);
    }

    /** The names in some host lists. A name is plain, since Slurm takes one with a slash for a file to read. */
    static Set<String> hosts(List<String> lists) {
        return lists.stream()
                .flatMap(list -> Node.names(Node.list(list)).stream())
                .collect(toCollection(LinkedHashSet::new));
    }

    /** The name of the log file, in Slurm's notation, within the job's folder. */
    static String logPattern(BatchJob job) {
        return job.array().isPresent() ? "%A/%a.log" : "%j/output.log";
    }

    /** All options but the paths, which have to be resolved on the login node. */
    static List<String> options(BatchJob job) {
        List<String> options = new ArrayList<>(List.of("--job-name=" + job.name()));
        addResources(job.resources(), options);
        job.array()
                .ifPresent(array -> options.add("--array=" + ArrayIndices.fold(array.indices())
                        + (array.concurrency().isPresent()
                                ? "%" + array.concurrency().getAsInt()
                                : "")));
        // Ids are joined by colons: after a comma, Slurm reads a bare id as afterany.
        String dependencies = Stream.of(dependency("afterok", job.afterOk()), dependency("afterany", job.afterAny()))
                .flatMap(Optional::stream)
                .collect(joining(","));
        if (!dependencies.isEmpty()) {
            options.addAll(List.of("--dependency=" + dependencies, "--kill-on-invalid-dep=yes"));
        }
        options.add("--no-requeue");
        if (job.survivesNodeLoss()) {
            options.add("--no-kill");
        }
        return options;
    }

    static String script(BatchJob job) {
        List<String> options = options(job);
        job.workDir().ifPresent(folder -> options.add("--chdir=" + folder));
        options.add("--output=" + job.logDir().replace("%", "%%") + "/" + logPattern(job));
        StringBuilder script = new StringBuilder("#!/usr/bin/env bash\n");
        options.forEach(
                option -> script.append("#SBATCH ").append(quoted(option)).append('\n'));
        script.append(": Slurm reads no directive past this line.\n");
        if (!job.resources().modules().isEmpty()) {
            script.append(loading(job.resources().modules())).append(" || exit\n");
        }
        if (!job.exports().isEmpty()) {
            script.append(Shell.exports(job.exports()).strip()).append('\n');
        }
        // sbatch refuses a script with DOS line breaks.
        return script + job.script().replace("\r\n", "\n") + (job.script().endsWith("\n") ? "" : "\n");
    }

    /** A script whose last command loads the modules. */
    static String loading(List<String> modules) {
        return LOAD_MODULES + "cvs_load_modules " + Shell.join(modules);
    }

    private static void addResources(JobResources wanted, List<String> options) {
        BiConsumer<String, Optional<String>> text =
                (name, value) -> value.ifPresent(present -> options.add("--" + name + "=" + present));
        BiConsumer<String, OptionalInt> count =
                (name, value) -> value.ifPresent(present -> options.add("--" + name + "=" + present));
        text.accept("partition", wanted.partition());
        text.accept("account", wanted.account());
        text.accept("qos", wanted.qos());
        text.accept("reservation", wanted.reservation());
        text.accept("constraint", wanted.constraint());
        count.accept("nodes", wanted.nodes());
        count.accept("ntasks", wanted.tasks());
        count.accept("ntasks-per-node", wanted.tasksPerNode());
        count.accept("gpus-per-node", wanted.gpusPerNode());
        text.accept("mem", wanted.memory().map(size -> LongMath.divide(size.bytes(), 1 << 20, RoundingMode.UP) + "M"));
        text.accept("time", wanted.timeLimit().map(SbatchDirectives::time));
        text.accept("nodelist", hostList(wanted.include()));
        text.accept("exclude", hostList(wanted.exclude()));
        if (wanted.exclusive().orElse(false)) {
            options.add("--exclusive");
        }
    }

    private static Optional<String> hostList(List<String> lists) {
        return lists.isEmpty() ? Optional.empty() : Optional.of(HostList.fold(hosts(lists)));
    }

    private static Optional<String> dependency(String kind, List<JobId> ids) {
        return ids.stream()
                .map(id -> id.elements().size() > 1 ? JobId.of(id.number()) : id)
                .map(id -> ":" + id)
                .distinct()
                .reduce(String::concat)
                .map(joined -> kind + joined);
    }

    private static String time(Duration limit) {
        Duration whole = Duration.ofMinutes(LongMath.divide(limit.toMillis(), 60_000, RoundingMode.UP));
        return String.format(
                Locale.ROOT, "%d-%02d:%02d:00", whole.toDays(), whole.toHoursPart(), whole.toMinutesPart());
    }

    /** sbatch splits a directive at white space and ends it at a hash sign, unless they are in quotes. */
    private static String quoted(String option) {
        int value = option.indexOf('=') + 1;
        return PLAIN.matcher(option).matches()
                ? option
                : option.substring(0, value) + '"' + option.substring(value).replaceAll("[\\\\\"]", "\\\\$0") + '"';
    }
}
