package dev.cvs.internal.engine;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.cvs.cluster.Orchestrator;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** While it is installed, a JVM shutdown interrupts the running thread and waits for that thread to clean up. */
final class ShutdownGuard implements AutoCloseable {
    private static final Duration LONGEST_CLEANUP = Duration.ofMinutes(3);

    private final CountDownLatch finished = new CountDownLatch(1);
    private final Thread hook;

    private ShutdownGuard(Thread runner, Orchestrator orchestrator) {
        hook = new Thread(
                () -> {
                    runner.interrupt();
                    boolean unused = Uninterruptibles.awaitUninterruptibly(finished, LONGEST_CLEANUP);
                    // The JVM halts when its hooks return, perhaps before the caller gets to close it.
                    orchestrator.close();
                },
                "cvs-shutdown");
    }

    static ShutdownGuard install(Orchestrator orchestrator) {
        ShutdownGuard guard = new ShutdownGuard(Thread.currentThread(), orchestrator);
        try {
            Runtime.getRuntime().addShutdownHook(guard.hook);
        } catch (IllegalStateException shuttingDown) {
            Thread.currentThread().interrupt();
        }
        return guard;
    }

    @Override
    public void close() {
        finished.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException ignored) {
            // The shutdown has begun, and the hook is about to return.
        }
    }
}
