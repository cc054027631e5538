package dev.cvs.cli.internal;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.Terminal;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

/** The entry point. */
public final class Main {
    private static final Duration MAX_CLEANUP = Duration.ofMinutes(3);

    private Main() {}

    /** Runs one command and exits with its code. */
    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        CountDownLatch finished = new CountDownLatch(1);
        AtomicBoolean signalled = new AtomicBoolean();
        // On Ctrl-C the JVM runs this and then exits with 130, so it must wait for the cleanup and the closing table.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (finished.getCount() > 0) {
                signalled.set(true);
                System.err.println("\nInterrupted; cleaning up.");
                main.interrupt();
                boolean unused = Uninterruptibles.awaitUninterruptibly(finished, MAX_CLEANUP);
            }
        }));
        int code;
        try {
            Terminal terminal = Terminal.ofProcess();
            terminal.warn(PluginJars.damaged(System.getProperty("java.class.path")));
            code = CvsCommand.execute(terminal, Plugins.load(), args);
        } finally {
            finished.countDown();
        }
        if (!signalled.get()) {
            System.exit(code);
        }
    }
}
