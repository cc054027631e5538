package dev.cvs.suite;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Iterables;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.internal.config.SuiteFile;
import dev.cvs.internal.config.SuiteWriter;
import dev.cvs.internal.shared.Suggestions;
import dev.cvs.internal.tree.TreeParser;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.immutables.value.Value;

/** Jobs that run one after another: the content of a suite file. */
@Value.Immutable
public interface Suite {
    /** The name of the {@link #toYaml resolved suite} in a run folder. */
    String FILE_NAME = "suite.resolved.yaml";

    /** What the result calls it. */
    String name();

    /** In the order in which they run. */
    List<JobSpec> jobs();

    /**
     * Whether the jobs after one that is {@code FAIL} or {@code ERROR} are skipped, except for those that have a {@linkplain
     * JobSpec#hasCondition condition}. A node that missed a job in this way is {@code SKIPPED} in the run, and not {@code PASS}.
     */
    @Value.Default
    default boolean stopAtFirstFault() {
        return false;
    }

    /** The same suite with {@link #stopAtFirstFault} set. */
    Suite withStopAtFirstFault(boolean stop);

    /** Refuses a suite with no jobs, with two jobs that cannot be told apart, or with a need that comes too late. */
    @Value.Check
    default void check() {
        checkArgument(!jobs().isEmpty(), "a suite needs at least one job");
        Set<String> titles = new HashSet<>();
        Set<String> begun = new HashSet<>();
        Set<String> needed = new HashSet<>();
        for (JobSpec job : jobs()) {
            checkArgument(titles.add(job.title()), "there is already a job named '%s'", job.title());
            job.needs()
                    .forEach(need -> checkArgument(
                            begun.contains(need), "'%s' needs '%s', which is not an earlier job", job.title(), need));
            needed.addAll(job.needs());
            checkArgument(!needed.contains(job.name()), "'%s' comes after a job that needs it", job.title());
            begun.add(job.name());
        }
    }

    /** The suite as a file, with defaults filled in, matrices expanded and secrets masked. */
    default String toYaml() {
        return SuiteWriter.write(this);
    }

    /**
     * The suite with only the jobs of these names. They no longer need those that are left out.
     *
     * @throws ConfigException if it has no job of such a name
     */
    default Suite only(Collection<String> names) {
        Set<String> known = jobs().stream().map(JobSpec::name).collect(toCollection(LinkedHashSet::new));
        names.stream().filter(name -> !known.contains(name)).findFirst().ifPresent(name -> {
            throw new ConfigException(Suggestions.unknown("job", name, known));
        });
        return of(
                        name(),
                        jobs().stream()
                                .filter(job -> names.contains(job.name()))
                                .map(job -> job.toBuilder()
                                        .needs(Iterables.filter(job.needs(), names::contains))
                                        .build())
                                .toList())
                .withStopAtFirstFault(stopAtFirstFault());
    }

    /** A suite of these jobs. */
    static Suite of(String name, List<JobSpec> jobs) {
        return ImmutableSuite.builder().name(name).jobs(jobs).build();
    }

    /**
     * Reads a suite file in YAML or JSON. For another tool's file, see {@link dev.cvs.translate.Translation#read}.
     *
     * @throws ConfigException with every problem of the file
     */
    static Suite read(Path file) {
        return read(file, Plugins.load());
    }

    /** Reads a suite file whose job types and watchers are among these plug-ins. */
    static Suite read(Path file, Plugins plugins) {
        return plugins.inContext(() -> SuiteFile.read(file, plugins));
    }

    /**
     * Reads the text of a suite file. Files that it names are sought from the current folder.
     *
     * @throws ConfigException with every problem of the text
     */
    static Suite parse(String text) {
        return parse(text, Plugins.load());
    }

    /** Reads the text of a suite file whose job types and watchers are among these plug-ins. */
    static Suite parse(String text, Plugins plugins) {
        Path name = Path.of("suite");
        return plugins.inContext(() -> SuiteFile.parse(name, TreeParser.text(name, text), plugins));
    }
}
