package dev.cvs;

import dev.cvs.backend.OrchestratorProvider;
import dev.cvs.internal.shared.Registry;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.job.Watcher;
import dev.cvs.result.Reporter;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The back ends, job types, watchers and reporters that {@link ServiceLoader} finds.
 *
 * <p>A provider that fails to load is listed in {@link #problems()} and does not affect the others. A name that two
 * providers claim cannot be used; asking for it gives an error that names both.
 */
public final class Plugins {
    private final ClassLoader loader;
    private final Registry<OrchestratorProvider> backEnds;
    private final Registry<TrainingJobFactory<?>> jobTypes;
    private final Registry<Watcher> watchers;
    private final Registry<Reporter> reporters;

    private Plugins(ClassLoader loader, Registry<TrainingJobFactory<?>> jobTypes) {
        this.loader = loader;
        this.jobTypes = jobTypes;
        backEnds = new Registry<>(loader, "orchestrator", OrchestratorProvider.class, OrchestratorProvider::name);
        watchers = new Registry<>(loader, "watcher", Watcher.class, Watcher::name);
        reporters = new Registry<>(loader, "reporter", Reporter.class, Reporter::fileName);
    }

    /** The plug-ins of the thread's context class loader or, if that cannot see this library, of the library's own. */
    public static Plugins load() {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        return load(
                context != null && Registry.sees(context, Plugins.class) ? context : Plugins.class.getClassLoader());
    }

    /** The plug-ins that the given class loader sees. */
    public static Plugins load(ClassLoader loader) {
        return new Plugins(loader, new Registry<>(loader, "job type", jobTypeClass(), TrainingJobFactory::type));
    }

    /** The same plug-ins with this job type, which needs no service file. It takes the place of any other of its name. */
    public Plugins with(TrainingJobFactory<?> jobType) {
        return new Plugins(loader, jobTypes.with(jobType.type(), jobType));
    }

    /**
     * Does the work with these plug-ins' loader as the thread's context class loader. That is where a job type looks for
     * plug-ins of its own, such as health checks. Reading and running a suite do this by themselves; building a
     * configuration in code does not.
     */
    public <T> T inContext(Supplier<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return work.get();
        } finally {
            thread.setContextClassLoader(before);
        }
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
    private static Class<TrainingJobFactory<?>> jobTypeClass() {
        return (Class<TrainingJobFactory<?>>) (Class<?>) TrainingJobFactory.class;
    }
}
