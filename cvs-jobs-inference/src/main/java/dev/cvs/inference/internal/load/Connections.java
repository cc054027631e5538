package dev.cvs.inference.internal.load;

import com.google.common.util.concurrent.Uninterruptibles;
import java.lang.reflect.InvocationTargetException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** An HTTP client that can be closed. The JDK's keeps its thread and its sockets until a garbage collection. */
public final class Connections implements AutoCloseable {
    private static final Duration MAX_ENDING = Duration.ofSeconds(2);

    /** Answers are handled on its selector thread, which is the only one that it has. */
    public final HttpClient client = LoadTarget.client().executor(Runnable::run).build();

    /** Starts the thread. */
    public Connections() {}

    /** Returns once the thread has ended. */
    @Override
    public void close() {
        Optional<Thread> selector = selector();
        try {
            HttpClient.class.getMethod("shutdownNow").invoke(client);
        } catch (NoSuchMethodException beforeJava21) {
            selector.ifPresent(Thread::interrupt);
        } catch (IllegalAccessException | InvocationTargetException e) {
            throw new IllegalStateException(e);
        }
        selector.ifPresent(thread -> Uninterruptibles.joinUninterruptibly(thread, MAX_ENDING));
    }

    /** The thread is named after the number that ends the client's description, and shuts down when it is interrupted. */
    private Optional<Thread> selector() {
        String name = "HttpClient-" + String.valueOf(client).replaceAll(".*\\(|\\)", "") + "-SelectorManager";
        Thread[] threads = new Thread[2 * Thread.activeCount()];
        return Arrays.stream(threads, 0, Thread.enumerate(threads))
                .filter(thread -> thread.getName().equals(name))
                .findAny();
    }
}
