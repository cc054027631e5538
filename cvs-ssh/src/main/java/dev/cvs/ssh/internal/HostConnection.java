package dev.cvs.ssh.internal;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import net.schmizz.sshj.connection.channel.OpenFailException;
import org.jspecify.annotations.Nullable;

/**
 * The connection to one host, made again whenever it is lost, and its session slots.
 *
 * <p>There is normally one. A second is made only when every slot stays taken, so that the script which ends a hung
 * command can still get through.
 */
final class HostConnection {
    private static final long SLOT_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int REFUSALS_PER_LINK = 4;
    private static final int MAX_REFUSALS = 3 * REFUSALS_PER_LINK;

    /** Opens a session channel. The runnable gives its slot back, and must be run when the channel has closed. */
    interface Opener<T> {
        T open(SshConnection link, Runnable release) throws IOException;
    }

    final LoginTarget target;
    final LoginShell loginShell = new LoginShell();

    private final SshConnector connector;
    private final List<SshConnection> links = new ArrayList<>();
    private final ReentrantLock dialling = new ReentrantLock();
    private volatile long dials;
    private @Nullable IOException lastFailure;

    HostConnection(LoginTarget target, SshConnector connector) {
        this.target = target;
        this.connector = connector;
    }

    /** The main connection. */
    SshConnection first() throws IOException {
        while (true) {
            long seen = dials;
            synchronized (this) {
                links.removeIf(link -> !link.isOpen());
                if (!links.isEmpty()) {
                    return links.get(0);
                }
            }
            dial(seen);
        }
    }

    /** Nothing has been sent when opening fails, so it is safe to try again, on a new connection if need be. */
    <T> T openSession(Opener<T> opener) throws IOException {
        int refusals = 0;
        boolean redialled = false;
        while (true) {
            SshConnection link = takeSlot();
            AtomicBoolean held = new AtomicBoolean(true);
            Runnable release = () -> {
                if (held.getAndSet(false)) {
                    giveBack(link);
                }
            };
            try {
                return opener.open(link, release);
            } catch (OpenFailException e) {
                release.run();
                backOff(link, ++refusals, e);
            } catch (IOException e) {
                release.run();
                link.closeIfLost(e);
                if (link.isOpen() || redialled || Thread.currentThread().isInterrupted()) {
                    throw link.isOpen() ? e : link.explain(e);
                }
                redialled = true;
            }
        }
    }

    static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("interrupted");
    }

    private void backOff(SshConnection link, int refusals, OpenFailException refusal) throws IOException {
        if (refusals >= MAX_REFUSALS) {
            throw new IOException(target.address() + " refuses to open a session; check sshd's MaxSessions", refusal);
        }
        if (refusals % REFUSALS_PER_LINK == 0) {
            synchronized (this) {
                link.sessionLimit = Math.max(1, link.sessions);
            }
        }
        try {
            Thread.sleep(10L * refusals);
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    private SshConnection takeSlot() throws IOException {
        long giveUpAt = System.nanoTime() + SLOT_WAIT_NANOS;
        while (true) {
            long seen = dials;
            synchronized (this) {
                links.removeIf(link -> !link.isOpen());
                for (SshConnection link : links) {
                    if (link.sessions < link.sessionLimit) {
                        link.sessions++;
                        return link;
                    }
                }
                long left = giveUpAt - System.nanoTime();
                if (!links.isEmpty() && left > 0) {
                    try {
                        TimeUnit.NANOSECONDS.timedWait(this, left);
                    } catch (InterruptedException e) {
                        throw interrupted();
                    }
                    continue;
                }
            }
            dial(seen);
            giveUpAt = System.nanoTime() + SLOT_WAIT_NANOS;
        }
    }

    private synchronized void giveBack(SshConnection link) {
        link.sessions--;
        notifyAll();
    }

    /** Threads that waited for another's attempt share its outcome, rather than each waiting for a dead host in turn. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // It is written only under the lock.
    private void dial(long seen) throws IOException {
        try {
            dialling.lockInterruptibly();
        } catch (InterruptedException e) {
            throw interrupted();
        }
        try {
            if (dials == seen) {
                try {
                    SshConnection link = connector.dial(target);
                    lastFailure = null;
                    synchronized (this) {
                        links.add(link);
                        notifyAll();
                    }
                } catch (IOException e) {
                    if (Thread.currentThread().isInterrupted()) {
                        throw e;
                    }
                    lastFailure = e;
                }
                dials++;
            }
            if (lastFailure != null) {
                throw lastFailure;
            }
        } finally {
            dialling.unlock();
        }
    }
}
