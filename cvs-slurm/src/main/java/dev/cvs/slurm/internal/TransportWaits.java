package dev.cvs.slurm.internal;

import dev.cvs.backend.Transport;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waiting, in the terms of a {@link Transport}. */
final class TransportWaits {
    private TransportWaits() {}

    /** Whether the future is done within the time, in any way. */
    static boolean endsWithin(Future<?> future, Duration time) throws InterruptedIOException {
        try {
            future.get(time.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            throw interruption();
        } catch (TimeoutException | ExecutionException | CancellationException ignored) {
            // The future itself tells which.
        }
        return future.isDone();
    }

    /** Waits for the process to end or the time to pass. An interrupt is kept for afterwards. */
    static void forExit(Process process, Duration time) {
        long start = System.nanoTime();
        boolean interrupted = false;
        while (true) {
            try {
                process.waitFor(time.toNanos() - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
                break;
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** The result of a future that keeps its own deadline. */
    static <T> T join(Future<T> future) throws IOException {
        try {
            return future.get();
        } catch (InterruptedException e) {
            throw interruption();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        }
    }

    private static InterruptedIOException interruption() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("interrupted");
    }
}
