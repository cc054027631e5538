package dev.cvs.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableSet;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A runner that dies as under kill -9: at some call to the cluster its run folder is copied, and it does nothing more. */
final class CrashingRunner {
    static final String POLL = "poll";
    private static final ImmutableSet<String> ACTIONS = ImmutableSet.of(
            "exec", "execEach", "start", "startEach", "startRanks", "upload", "download", POLL, "stop", "cleanUp");

    private static final class Death extends Error {
        private static final long serialVersionUID = 1L;
    }

    private final Path folder;
    private final Path remains;
    private final int lastMoment;
    private final List<String> moments = new ArrayList<>();

    private CrashingRunner(Path folder, Path remains, int lastMoment) {
        this.folder = folder;
        this.remains = remains;
        this.lastMoment = lastMoment;
    }

    /** There is a moment before and after each call. Returns the run folder as it was then, unless the run ended first. */
    static Optional<Path> dieAt(
            int moment, FakeOrchestrator cluster, Path scratch, Consumer<SuiteRunner> run, Path folder) {
        CrashingRunner runner = new CrashingRunner(folder, scratch.resolve(folder.getFileName() + "+"), moment);
        try {
            run.accept(runner.on(cluster).withRunFolder(folder));
        } catch (Death expected) {
            // A job's own thread may die in the runner's place, so this is not the only sign.
        }
        return Optional.of(runner.remains).filter(Files::exists);
    }

    /** The moments of a whole run, such as {@code before exec}. */
    static List<String> momentsOf(FakeOrchestrator cluster, Consumer<SuiteRunner> run) {
        CrashingRunner immortal = new CrashingRunner(Path.of(""), Path.of(""), Integer.MAX_VALUE);
        run.accept(immortal.on(cluster));
        return List.copyOf(immortal.moments);
    }

    private SuiteRunner on(FakeOrchestrator cluster) {
        return SuiteRunner.on(mortal(Orchestrator.class, cluster))
                .withClock(cluster.clock())
                .withDefaultWatchers(false);
    }

    private <T> T mortal(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    synchronized (this) {
                        pass("before", method.getName());
                        Object answer;
                        try {
                            answer = method.invoke(real, arguments);
                        } catch (InvocationTargetException e) {
                            throw requireNonNull(e.getCause());
                        }
                        pass("after", method.getName());
                        return answer instanceof Orchestrator view
                                ? mortal(Orchestrator.class, view)
                                : answer instanceof ProcessGroup group ? mortal(ProcessGroup.class, group) : answer;
                    }
                }));
    }

    private void pass(String side, String call) throws IOException {
        if (!ACTIONS.contains(call)) {
            return;
        }
        if (moments.size() == lastMoment) {
            copy(folder, remains);
        }
        moments.add(side + " " + call);
        if (moments.size() > lastMoment) {
            throw new Death();
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        try {
            Files.copy(from, to);
        } catch (NoSuchFileException renamedByAnotherThread) {
            return;
        }
        for (String name : requireNonNullElse(from.toFile().list(), new String[0])) {
            // The file that says this process holds the folder would, after a real death, be another's.
            if (!name.endsWith(".holder")) {
                copy(from.resolve(name), to.resolve(name));
            }
        }
    }
}
