package dev.cvs.ssh.internal;

import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import dev.cvs.internal.shared.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executor;
import net.schmizz.sshj.Config;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.common.SSHException;
import net.schmizz.sshj.connection.channel.OpenFailException;
import net.schmizz.sshj.transport.TransportException;

/** One SSH connection. */
final class SshConnection implements AutoCloseable {
    /** Half of sshd's default MaxSessions, because it frees a slot some time after the channel has closed. */
    private static final int USUAL_SESSIONS = 5;
    /** A login that is still trickling after this many timeouts is given up too. */
    private static final int LOGIN_TIMEOUTS = 6;

    final SSHClient client;
    final ConnectionStreams wire;

    /** Guarded by the {@link HostConnection} that owns it. */
    int sessions;

    int sessionLimit = USUAL_SESSIONS;

    private final Duration timeout;
    private volatile long clockStarted = System.nanoTime();
    private volatile boolean awaitingAgent;
    private volatile boolean loggedIn;
    private volatile boolean closed;
    private volatile boolean silent;
    private long pingedAt = clockStarted;

    SshConnection(Config config, ConnectionStreams wire, Duration timeout) {
        this.wire = wire;
        this.timeout = timeout;
        client = new SSHClient(config);
        // The heartbeat decides when a peer is dead. sshj's own limit is only a backstop.
        int backstop = Ints.saturatedCast(
                timeout.multipliedBy(LOGIN_TIMEOUTS).plusSeconds(30).toMillis());
        // With a limit, a writer that one key exchange wakes as the next begins is told at once that its time is up.
        client.getTransport().setTimeoutMs(0);
        client.getConnection().setTimeoutMs(backstop);
        client.getTransport().setDisconnectListener((reason, message) -> close());
    }

    void loggedIn() {
        loggedIn = true;
    }

    /** The login's time stands still while ssh-agent is asked, and then starts anew. */
    void awaitAgent(boolean waiting) {
        clockStarted = System.nanoTime();
        awaitingAgent = waiting;
    }

    boolean isOpen() {
        return !closed;
    }

    /** Whether it was closed because the peer stopped answering. */
    boolean wentSilent() {
        return silent;
    }

    /** A write can fail before the reader has noticed that the peer is gone. */
    void closeIfLost(IOException failure) {
        if (failure instanceof SSHException
                && !(failure instanceof OpenFailException)
                && !Thread.currentThread().isInterrupted()) {
            close();
        }
    }

    /** What to tell the user of a failure on this link. */
    IOException explain(Throwable failure) {
        String cause = silent
                ? "no answer for " + Durations.format(timeout)
                : Throwables.getRootCause(failure).getMessage();
        return new IOException("the connection was lost: " + cause, failure);
    }

    /** Called by the one heartbeat thread, which must not block: a write to a dead peer can, so the pinger does that. */
    void beat(Executor pinger) {
        long now = System.nanoTime();
        long limit = timeout.toNanos();
        long heard = wire.lastHeard();
        boolean awaitingAnswer = pingedAt - heard > 0;
        if (loggedIn
                ? awaitingAnswer && now - pingedAt > limit
                : !awaitingAgent
                        && (Math.min(now - heard, now - clockStarted) > limit
                                || now - clockStarted > LOGIN_TIMEOUTS * limit)) {
            silent = true;
            close();
        } else if (loggedIn && !awaitingAnswer && now - heard > limit / 3) {
            pingedAt = now;
            pinger.execute(this::ping);
        }
    }

    @Override
    public void close() {
        closed = true;
        wire.close();
    }

    private void ping() {
        try {
            client.getConnection().sendGlobalRequest("keepalive@openssh.com", true, new byte[0]);
        } catch (TransportException e) {
            close();
        }
    }
}
