package dev.cvs.internal.cluster;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.SettableFuture;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The threads of one orchestrator. A few dozen serve any number of nodes, because a thread only sends a command and
 * does not wait for it. When all are stuck, on dead nodes for instance, more are added so that the others go on.
 */
final class WorkerThreads implements AutoCloseable {
    private static final int USUAL_THREADS = 64;
    private static final int TRANSFER_THREADS = 32;
    private static final int MAX_THREADS = 1024;
    /** Longer than a first wave of logins takes on a busy runner, for which more threads would only make things worse. */
    private static final long STALL_MILLIS = 2000;

    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final Duration AFTER_PAUSE = Duration.ofSeconds(10);

    private final int usual;
    private final ThreadPoolExecutor senders;
    private final ThreadPoolExecutor transfers;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, threads("timer"));
    private long completedAtLastLook;
    private boolean waitingAtLastLook;

    @SuppressWarnings("FutureReturnValueIgnored") // The look runs until the timer is shut down.
    WorkerThreads(int nodes) {
        usual = Math.min(USUAL_THREADS, nodes + 2);
        senders = pool(usual, "send");
        transfers = pool(TRANSFER_THREADS, "transfer");
        timer.setRemoveOnCancelPolicy(true);
        timer.scheduleWithFixedDelay(this::relieveStall, STALL_MILLIS, STALL_MILLIS, TimeUnit.MILLISECONDS);
    }

    Future<?> send(Runnable task) {
        return senders.submit(task);
    }

    <T> Future<T> transfer(Callable<T> task) {
        return transfers.submit(task);
    }

    /** Runs the task on a sender, since it may block and the timer must not. */
    Future<?> after(Duration delay, Runnable task) {
        SettableFuture<Void> handle = SettableFuture.create();
        arm(delay, task, handle);
        return handle;
    }

    /** A timer that is late shows that the runner was paused, and has yet to read the answer that it waits for. */
    private void arm(Duration delay, Runnable task, SettableFuture<Void> handle) {
        long due = System.nanoTime() + delay.toNanos();
        Future<?> next = timer.schedule(
                () -> {
                    if (System.nanoTime() - due > PAUSE.toNanos()) {
                        arm(Comparators.min(delay, AFTER_PAUSE), task, handle);
                    } else {
                        senders.execute(task);
                    }
                },
                delay.toMillis(),
                TimeUnit.MILLISECONDS);
        handle.addListener(() -> next.cancel(false), MoreExecutors.directExecutor());
    }

    @Override
    public void close() {
        for (ExecutorService pool : List.of(timer, senders, transfers)) {
            pool.shutdownNow();
            boolean unused = Uninterruptibles.awaitTerminationUninterruptibly(pool, Duration.ofSeconds(2));
        }
    }

    private void relieveStall() {
        long completed = senders.getCompletedTaskCount();
        if (senders.getQueue().isEmpty()) {
            senders.setCorePoolSize(usual);
        } else if (completed == completedAtLastLook && waitingAtLastLook) {
            senders.setCorePoolSize(Math.min(MAX_THREADS, 2 * senders.getCorePoolSize()));
        }
        completedAtLastLook = completed;
        waitingAtLastLook = !senders.getQueue().isEmpty();
    }

    private static ThreadPoolExecutor pool(int size, String name) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                size, MAX_THREADS, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static ThreadFactory threads(String name) {
        return new ThreadFactoryBuilder()
                .setNameFormat("cvs-" + name + "-%d")
                .setDaemon(true)
                .build();
    }
}
