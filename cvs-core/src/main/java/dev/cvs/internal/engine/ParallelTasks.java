package dev.cvs.internal.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.cvs.CancelledException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/** Runs pieces of work that mostly wait for nodes, each on a thread of its own. */
final class ParallelTasks {
    private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(500);

    private ParallelTasks() {}

    /**
     * An interrupt is passed on to them all. No thread outlives the call.
     *
     * @param progress hears now and then, on the calling thread, how many have finished
     */
    static <T> List<T> run(List<Callable<T>> work, LongConsumer progress) {
        ExecutorService threads = Executors.newCachedThreadPool(
                new ThreadFactoryBuilder().setNameFormat("cvs-instance-%d").build());
        try {
            List<Future<T>> futures = work.stream().map(threads::submit).toList();
            threads.shutdown();
            do {
                progress.accept(futures.stream().filter(Future::isDone).count());
            } while (!threads.awaitTermination(PROGRESS_INTERVAL.toMillis(), TimeUnit.MILLISECONDS));
            List<T> results = new ArrayList<>();
            for (Future<T> future : futures) {
                results.add(future.get());
            }
            return results;
        } catch (InterruptedException e) {
            throw CancelledException.after(e);
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        } finally {
            threads.shutdownNow();
            Uninterruptibles.awaitTerminationUninterruptibly(threads);
        }
    }
}
