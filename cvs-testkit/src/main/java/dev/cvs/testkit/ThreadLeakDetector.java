package dev.cvs.testkit;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;

/** Marks the threads that some work starts: they inherit it as their context class loader. */
final class ThreadLeakDetector extends ClassLoader {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** The JDK starts these once, for whoever needs them first. */
    private static final String SHARED = "process reaper.*|CompletableFutureDelayScheduler|ForkJoinPool.commonPool.*";

    ThreadLeakDetector() {
        super(Thread.currentThread().getContextClassLoader());
    }

    /** The names of the marked threads that are still alive after they have had time to end. */
    List<String> survivors() {
        return survivors(PATIENCE);
    }

    List<String> survivors(Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        List<Thread> marked = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> equals(thread.getContextClassLoader()))
                .filter(thread -> !thread.getName().matches(SHARED))
                .toList();
        marked.forEach(
                thread -> Uninterruptibles.joinUninterruptibly(thread, Duration.ofNanos(deadline - System.nanoTime())));
        return marked.stream().filter(Thread::isAlive).map(Thread::getName).toList();
    }
}
