package dev.cvs.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import dev.cvs.ConfigException;
import dev.cvs.Help;
import dev.cvs.Plugins;
import dev.cvs.cluster.Container;
import dev.cvs.internal.judge.ThresholdRules;
import dev.cvs.internal.shared.ConfigType;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.Suggestions;
import dev.cvs.internal.shared.Workload;
import dev.cvs.internal.tree.ParseLimits;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.Tree;
import dev.cvs.internal.tree.TreeParser;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.job.Watcher;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Locate;
import dev.cvs.suite.Suite;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Reads a suite file. A job with a matrix becomes one {@link JobSpec} for each cell. */
public final class SuiteFile {
    /** Stands for the condition of a saved job. With it a run can be cleaned up, but not resumed. */
    public static final Predicate<RunResult> LOST_CONDITION = soFar -> {
        throw new IllegalStateException("a saved suite has no conditions");
    };

    private static final long MAX_THRESHOLDS_TIMES_CELLS = 10_000_000;

    public record Document(
            @Help("What the result calls the suite. Default: the file's name.")
            Optional<String> name,

            @Help("The jobs, which run one after another.") Tree jobs,

            @Help("Skip the jobs after one that does not pass.")
            Optional<Boolean> stopAtFirstFault) {}

    /** The keys of a job. Those typed as trees are read apart, so that a mistake in one key hides none in another. */
    public record Entry(
            @Help("The job's name in results. Default: its type.")
            Optional<String> name,

            @Help("The job type.") String type,

            @Help("A host list. The first node is the head. Default: all.")
            List<String> nodes,

            @Help("The longest that the job may take. Default: 1h.")
            Optional<Duration> timeout,

            @Help("The longest that it may go without output or progress.")
            Optional<Duration> idleTimeout,

            @Help("Variables for every process.") Map<String, String> env,
            @Help("Text that sets apart jobs of one name.") Map<String, String> labels,

            @Help("Earlier jobs. This one runs on the nodes that passed them.")
            List<String> needs,

            @Help("Watchers that must look at the hosts before and after. With none, no others do.")
            List<String> watch,

            @Help("A container, or none. Default: the cluster's.")
            Optional<Tree> container,

            @Help("Runs the job on small groups to find the bad node.")
            Optional<Locate> locate,

            @Help("Runs the job once for each combination of values.")
            Optional<Tree> matrix,

            @Help("The job type's own keys.") Optional<Tree> config,
            @Help("Gates, or the names of files of gates.") Optional<Tree> thresholds,

            @Help("Checks of a converted file that have no counterpart. Each makes the job ERROR.")
            List<String> unchecked,

            @Help("Marks a job of a saved suite that Java code decided on. Only that code can run it.")
            Optional<String> condition) {}

    private final Problems problems;
    private final Binder binder;
    private final Plugins plugins;
    private final Set<String> earlierNames = new LinkedHashSet<>();
    private final Set<String> titles = new HashSet<>();
    private final ParseLimits limits = ParseLimits.ofSuite();
    private int cellCount;

    private SuiteFile(Problems problems, Binder binder, Plugins plugins) {
        this.problems = problems;
        this.binder = binder;
        this.plugins = plugins;
    }

    /** See {@link Suite#read}. */
    public static Suite read(Path file, Plugins plugins) {
        return parse(file, TreeParser.text(file), plugins);
    }

    /** The same for the file's text. */
    public static Suite parse(Path file, String text, Plugins plugins) {
        Problems problems = new Problems();
        return read(file, TreeParser.parse(file, text, problems), problems, plugins);
    }

    /** The same for a file that is parsed already. */
    static Suite read(Path file, Tree root, Problems problems, Plugins plugins) {
        Binder binder = Binder.forFile(file, problems);
        if (root instanceof Tree.Mapping keys
                && keys.get("jobs").isEmpty()
                && keys.get("type").isEmpty()
                && (keys.get("nodes").isPresent() || keys.get("orchestrator").isPresent())) {
            throw new ConfigException(file + " is a cluster file, not a suite; give it with --cluster");
        }
        Set<String> jobKeys = new ConfigType(Entry.class).keys().keySet();
        List.of("a suite file", "config")
                .forEach(name ->
                        binder.expectStrays(name, jobKeys, "is a key of a job; indent it like the job's 'type'"));
        Optional<Document> document = binder.bind(root, Document.class, "a suite file");
        SuiteFile reader = new SuiteFile(problems, binder, plugins);
        List<JobSpec> jobs = new ArrayList<>();
        if (root instanceof Tree.Mapping mapping) {
            for (Tree job : mapping.get("jobs").map(Tree::items).orElse(List.of())) {
                binder.mapping(job, "a job").map(reader::cells).ifPresent(jobs::addAll);
            }
        }
        Document keys = problems.resolve(document);
        String name = keys.name().orElse(MoreFiles.getNameWithoutExtension(file));
        return problems.resolve(problems.attempt(root.place(), () -> Suite.of(name, jobs)))
                .withStopAtFirstFault(keys.stopAtFirstFault().orElse(false));
    }

    private List<JobSpec> cells(Tree.Mapping job) {
        Optional<TrainingJobFactory<?>> factory = job.get("type").orElse(null) instanceof Tree.Scalar type
                ? problems.attempt(type.place(), () -> plugins.jobType(type.text()))
                : Optional.empty();
        binder.expectStrays(
                "a job",
                factory.map(known -> new ConfigType(known.configClass()).keys().keySet())
                        .orElse(Set.of()),
                "belongs under 'config'; indent it below that key");
        Optional<JobSpec.Builder> common =
                binder.bind(job, Entry.class, "a job").map(entry -> common(entry, job));
        String name = SuiteSettings.nameOf(job);
        earlierNames.add(name);
        List<ThresholdFile.Located> thresholds = job.get("thresholds")
                .map(tree -> ThresholdFile.read(tree, name, binder, problems))
                .orElse(List.of());
        return factory.map(known -> cells(job, known, common, thresholds)).orElse(List.of());
    }

    private JobSpec.Builder common(Entry entry, Tree.Mapping job) {
        JobSpec.Builder spec = new JobSpec.Builder()
                .name(entry.name().orElse(entry.type()))
                .origin(job.place().toString())
                .idleTimeout(entry.idleTimeout())
                .env(entry.env())
                .labels(entry.labels())
                .locate(entry.locate())
                .needs(entry.needs())
                .unchecked(entry.unchecked())
                .watch(entry.watch());
        entry.timeout().ifPresent(spec::timeout);
        entry.condition().ifPresent(lost -> spec.when(LOST_CONDITION));
        entry.container().ifPresent(container -> {
            if (container instanceof Tree.Scalar word && word.text().equals(SuiteWriter.NO_CONTAINER)) {
                spec.onHost(true);
            } else {
                spec.container(binder.bind(container, Container.class, "container"));
            }
        });
        if (job.get("nodes").isPresent()) {
            problems.attempt(job.placeOf("nodes"), () -> HostList.expand(String.join(",", entry.nodes())))
                    .ifPresent(nodes -> {
                        spendOnNodes(job, nodes);
                        spec.hostList(String.join(",", entry.nodes()));
                    });
        }
        entry.watch().stream()
                .filter(name -> !name.equals(Watcher.NONE))
                .forEach(watcher -> problems.attempt(job.placeOf("watch"), () -> plugins.watcher(watcher)));
        for (String needed : entry.needs()) {
            if (!earlierNames.contains(needed)) {
                problems.add(
                        job.placeOf("needs"), "needs: " + Suggestions.unknown("earlier job", needed, earlierNames));
            }
        }
        return spec;
    }

    private <C> List<JobSpec> cells(
            Tree.Mapping job,
            TrainingJobFactory<C> factory,
            Optional<JobSpec.Builder> common,
            List<ThresholdFile.Located> thresholds) {
        Optional<Tree.Mapping> config = section(job, "config");
        Optional<Tree.Mapping> matrix = section(job, "matrix");
        if (config.isEmpty() || matrix.isEmpty()) {
            return List.of();
        }
        List<List<Matrix.Setting>> cells =
                new Matrix(new ConfigType(factory.configClass()).keys().keySet(), problems).cells(matrix.get());
        spendOnCells(job, cells, thresholds.size());
        Set<ThresholdFile.Located> unused = new LinkedHashSet<>(thresholds);
        List<JobSpec> specs = new ArrayList<>();
        for (List<Matrix.Setting> cell : cells) {
            Map<String, String> labels = new LinkedHashMap<>(ownLabels(job));
            cell.forEach(setting -> labels.put(setting.label(), setting.text()));
            Optional<C> typed = binder.bind(withSettings(config.get(), cell), factory.configClass(), "config");
            if (typed.isEmpty()) {
                unused.clear();
                continue;
            }
            List<Metric> metrics = factory.metrics(typed.get());
            List<Threshold> gates = new ArrayList<>();
            for (ThresholdFile.Located located : thresholds) {
                if (!located.fits(metrics, labels.keySet(), problems)) {
                    unused.remove(located);
                    continue;
                }
                ThresholdRules.inCell(located.threshold(), labels).ifPresent(gate -> {
                    gates.add(gate);
                    unused.remove(located);
                });
            }
            limits.spend(job.place(), gates.size(), 0);
            common.flatMap(shared -> problems.attempt(
                            job.place(), () -> spec(shared, new Workload<>(factory, typed.get()), cell, gates)))
                    .ifPresent(specs::add);
            if (specs.size() > 1) {
                spendOnNodes(job, specs.get(0).nodes());
            }
        }
        unused.forEach(located -> problems.add(located.place(), "'where' matches no cell of the matrix"));
        return specs;
    }

    /** Refuses a suite that is too large before its cells are made. */
    private void spendOnCells(Tree.Mapping job, List<List<Matrix.Setting>> cells, int thresholds) {
        cellCount += cells.size();
        if (cellCount > Matrix.MAX_CELLS) {
            throw new ConfigException(job.place() + ": the suite has more than " + Matrix.MAX_CELLS
                    + " jobs, counting each cell of a matrix");
        }
        if ((long) thresholds * cells.size() > MAX_THRESHOLDS_TIMES_CELLS) {
            throw new ConfigException(job.place() + ": thresholds times cells is more than "
                    + MAX_THRESHOLDS_TIMES_CELLS + "; split the job");
        }
        Tree nothing = new Tree.Empty(job.place());
        limits.spendOnCopies(job.place(), job.with("matrix", nothing).with("thresholds", nothing), 0, cells.size());
        cells.forEach(cell -> cell.forEach(setting -> limits.spendOnCopies(job.place(), setting.value(), 0, 1)));
    }

    private void spendOnNodes(Tree.Mapping job, List<String> nodes) {
        limits.spend(
                job.placeOf("nodes"),
                nodes.size(),
                nodes.stream().mapToLong(String::length).sum());
    }

    private JobSpec spec(
            JobSpec.Builder shared, Workload<?> workload, List<Matrix.Setting> cell, List<Threshold> gates) {
        JobSpec plain =
                shared.factory(workload.factory()).config(workload.config()).build();
        Map<String, String> env = new LinkedHashMap<>(plain.env());
        Map<String, String> labels = new LinkedHashMap<>(plain.labels());
        for (Matrix.Setting setting : cell) {
            labels.put(setting.label(), setting.text());
            setting.variable().ifPresent(variable -> env.put(variable, setting.text()));
        }
        JobSpec spec = new JobSpec.Builder()
                .from(plain)
                .env(env)
                .labels(labels)
                .thresholds(gates)
                .build();
        checkArgument(titles.add(spec.title()), "there is already a job named '%s'", spec.title());
        return spec;
    }

    private static Map<String, String> ownLabels(Tree.Mapping job) {
        return job.get("labels").orElse(null) instanceof Tree.Mapping labels
                ? Maps.transformValues(
                        labels.entries(), entry -> entry.value() instanceof Tree.Scalar scalar ? scalar.text() : "")
                : Map.of();
    }

    private Optional<Tree.Mapping> section(Tree.Mapping job, String key) {
        return binder.mapping(job.get(key).orElse(new Tree.Empty(job.place())), key);
    }

    private static Tree.Mapping withSettings(Tree.Mapping config, List<Matrix.Setting> cell) {
        Tree.Mapping changed = config;
        for (Matrix.Setting setting : cell) {
            if (setting.variable().isEmpty()) {
                changed = changed.withPath(setting.label(), setting.value());
            }
        }
        return changed;
    }
}
