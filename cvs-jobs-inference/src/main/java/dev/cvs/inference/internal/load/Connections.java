package dev.cvs.inference.internal.load;

import java.lang.reflect.InvocationTargetException;
import java.net.http.HttpClient;
import java.util.Arrays;

/** An HTTP client that can be closed. The JDK's keeps its thread and its sockets until a garbage collection. */
public final class Connections implements AutoCloseable {
    /** Answers are handled on its selector thread, which is the only one that it has. */
    public final HttpClient client = LoadTarget.client().executor(Runnable::run).build();

    /** Starts the thread. */
    public Connections() {}

    @Override
    public void close() {
        try {
            HttpClient.class.getMethod("shutdownNow").invoke(client);
        } catch (NoSuchMethodException beforeJava21) {
            interruptSelector();
        } catch (IllegalAccessException | InvocationTargetException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The thread is named after the number that ends the client's description, and shuts down when it is interrupted. */
    private void interruptSelector() {
        String name = "HttpClient-" + String.valueOf(client).replaceAll(".*\\(|\\)", "") + "-SelectorManager";
        Thread[] threads = new Thread[2 * Thread.activeCount()];
        Arrays.stream(threads, 0, Thread.enumerate(threads))
                .filter(thread -> thread.getName().equals(name))
                .forEach(Thread::interrupt);
    }
}
