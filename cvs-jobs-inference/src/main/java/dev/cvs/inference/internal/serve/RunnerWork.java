package dev.cvs.inference.internal.serve;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.cvs.inference.internal.plan.ServerPlacement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

/** One thread in the runner for each placement. */
final class RunnerWork<T> implements BackgroundWork<T> {
    /** An interrupt does not end the look-up of a host name. */
    private static final Duration MAX_ENDING = Duration.ofSeconds(5);

    private final List<Thread> threads = new ArrayList<>();
    private final Map<ServerPlacement, FutureTask<T>> tasks = new LinkedHashMap<>();
    private final Supplier<String> progress;

    /** The tasks must end when they are interrupted. */
    RunnerWork(String name, Map<ServerPlacement, Callable<T>> callables, Supplier<String> progress) {
        this.progress = progress;
        callables.forEach((placement, callable) -> {
            FutureTask<T> task = new FutureTask<>(callable);
            tasks.put(placement, task);
            Thread thread =
                    new Thread(task, "cvs-" + name + "-" + placement.head().name());
            thread.setDaemon(true);
            threads.add(thread);
            thread.start();
        });
    }

    @Override
    public Map<ServerPlacement, T> poll() {
        // A copy: in a view, a task could finish between the two looks that one lookup takes.
        Map<ServerPlacement, T> results = new HashMap<>();
        tasks.forEach((placement, task) -> {
            if (task.isDone()) {
                results.put(placement, requireNonNull(Futures.getUnchecked(task)));
            }
        });
        return results;
    }

    @Override
    public void stop() {
        tasks.values().forEach(task -> task.cancel(true));
        Stopwatch waited = Stopwatch.createStarted();
        threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, MAX_ENDING.minus(waited.elapsed())));
    }

    @Override
    public String progress() {
        return progress.get();
    }
}
