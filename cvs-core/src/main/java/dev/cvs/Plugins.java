package dev.cvs;

import static java.util.Objects.requireNonNullElse;

import dev.cvs.backend.OrchestratorProvider;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.job.Watcher;
import dev.cvs.result.Reporter;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * The back ends, job types, watchers and reporters that {@link ServiceLoader} finds.
 *
 * <p>A provider that fails to load is listed in {@link #problems()} and does not affect the others. A name that two
 * providers claim cannot be used; asking for it gives an error that names both.
 */
public final class Plugins {
    private final Registry<OrchestratorProvider> backEnds;
    private final Registry<TrainingJobFactory<?>> jobTypes;
    private final Registry<Watcher> watchers;
    private final Registry<Reporter> reporters;

    private Plugins(ClassLoader loader) {
        backEnds = new Registry<>(
                "orchestrator",
                () -> ServiceLoader.load(OrchestratorProvider.class, loader),
                OrchestratorProvider::name);
        jobTypes = new Registry<>("job type", () -> jobTypes(loader), TrainingJobFactory::type);
        watchers = new Registry<>("watcher", () -> ServiceLoader.load(Watcher.class, loader), Watcher::name);
        reporters = new Registry<>("reporter", () -> ServiceLoader.load(Reporter.class, loader), Reporter::fileName);
    }

    /** The plug-ins that the thread's context class loader sees. */
    public static Plugins load() {
        return load(requireNonNullElse(Thread.currentThread().getContextClassLoader(), Plugins.class.getClassLoader()));
    }

    /** The plug-ins that the given class loader sees. */
    public static Plugins load(ClassLoader loader) {
        return new Plugins(loader);
    }

    /** The back ends, by name. */
    public List<OrchestratorProvider> backEnds() {
        return backEnds.all();
    }

    /** The back end of this name, or a {@link ConfigException} that suggests the nearest one. */
    public OrchestratorProvider backEnd(String name) {
        return backEnds.get(name);
    }

    /** The job types, by name. */
    public List<TrainingJobFactory<?>> jobTypes() {
        return jobTypes.all();
    }

    /** The job type of this name, or a {@link ConfigException} that suggests the nearest one. */
    public TrainingJobFactory<?> jobType(String name) {
        return jobTypes.get(name);
    }

    /** The watchers, by name. */
    public List<Watcher> watchers() {
        return watchers.all();
    }

    /** The watcher of this name, or a {@link ConfigException} that suggests the nearest one. */
    public Watcher watcher(String name) {
        return watchers.get(name);
    }

    /** The reporters, by file name. */
    public List<Reporter> reporters() {
        return reporters.all();
    }

    /** One line for each provider that failed to load and each name that is claimed twice. */
    public List<String> problems() {
        return Stream.of(backEnds, jobTypes, watchers, reporters)
                .flatMap(registry -> registry.problems().stream())
                .toList();
    }

    @SuppressWarnings("unchecked") // A class literal cannot carry the wildcard.
    private static Iterable<TrainingJobFactory<?>> jobTypes(ClassLoader loader) {
        return (Iterable<TrainingJobFactory<?>>) (Iterable<?>) ServiceLoader.load(TrainingJobFactory.class, loader);
    }
}
