package dev.cvs.inference.internal.load;

import com.google.common.primitives.ImmutableDoubleArray;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.read.BenchmarkFigures;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.result.Finding;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Watches the load generator itself, since a client that cannot keep up makes the server look slow. */
final class ClientLagMonitor {
    private static final double MAX_BUSY_PERCENT = 80;
    private static final double HARMLESS_LAG_MS = 10;
    private static final long TICK = TimeUnit.MILLISECONDS.toNanos(10);

    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final Map<Long, Long> readerCpuAtStart = new ConcurrentHashMap<>();
    private final ImmutableDoubleArray.Builder lagsMs = ImmutableDoubleArray.builder();
    private final AtomicInteger resent = new AtomicInteger();

    /** The calling thread reads answers. */
    @SuppressWarnings("deprecation") // Its successor is not in Java 17.
    void noteReader() {
        readerCpuAtStart.computeIfAbsent(Thread.currentThread().getId(), threads::getThreadCpuTime);
    }

    /** Starts a thread that notes how late it wakes, and so sees every pause of the JVM. It ends when interrupted. */
    Thread startTimer() {
        Thread timer = new Thread(
                () -> {
                    while (!Thread.currentThread().isInterrupted()) {
                        long asked = System.nanoTime();
                        LockSupport.parkNanos(TICK);
                        notePause(System.nanoTime() - asked - TICK);
                    }
                },
                "cvs-load-timer");
        timer.setDaemon(true);
        timer.start();
        return timer;
    }

    /** A long pause also delayed each tick that fell within it. As one sample, it would vanish among the punctual ones. */
    void notePause(long nanos) {
        noteLag(nanos);
        for (long left = nanos - TICK; left > 0; left -= TICK) {
            noteLag(left);
        }
    }

    /** Something got to run this much later than it should have. */
    synchronized void noteLag(long nanos) {
        lagsMs.add(Math.max(0, nanos) / 1e6);
    }

    void noteResent() {
        resent.incrementAndGet();
    }

    synchronized void report(BenchmarkFigures figures, long wallNanos) {
        long busiest = readerCpuAtStart.entrySet().stream()
                .mapToLong(reader -> threads.getThreadCpuTime(reader.getKey()) - reader.getValue())
                .reduce(0, Math::max);
        double[] lags = lagsMs.build().toArray();
        figures.put(InferenceMetrics.CLIENT_BUSY, 100.0 * busiest / wallNanos);
        figures.put(InferenceMetrics.CLIENT_LAG, lags.length == 0 ? 0 : Statistics.quantile(lags, 0.99));
        bottleneck(figures).ifPresent(figures::add);
        if (resent.get() > 0) {
            figures.add(Finding.warning(
                    "resent",
                    resent + " requests were sent again, after the server closed their connection unanswered"));
        }
    }

    static Optional<Finding> bottleneck(BenchmarkFigures figures) {
        double busy = figures.get(InferenceMetrics.CLIENT_BUSY).orElse(0);
        double lag = figures.get(InferenceMetrics.CLIENT_LAG).orElse(0);
        if (busy <= MAX_BUSY_PERCENT
                && lag <= Math.max(HARMLESS_LAG_MS, figures.get("mean_itl_ms").orElse(0) / 2)) {
            return Optional.empty();
        }
        return Optional.of(Finding.warning(
                "client-bound",
                "the load generator was a bottleneck, so the server may be faster than it seems: a reading thread was busy "
                        + Math.round(busy) + "% of the time, and timers ran up to " + Math.round(lag) + " ms late"));
    }
}
