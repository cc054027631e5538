package dev.cvs.ssh.internal;

import com.google.common.net.HostAndPort;
import dev.cvs.internal.shared.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import net.schmizz.sshj.common.Message;
import net.schmizz.sshj.common.SSHException;
import net.schmizz.sshj.common.SSHPacket;
import net.schmizz.sshj.connection.channel.OpenFailException;
import net.schmizz.sshj.connection.channel.direct.AbstractDirectChannel;

/** A TCP connection that the server makes on our behalf, for jump hosts and tunnels. */
final class ForwardedChannel extends AbstractDirectChannel {
    private final String host;
    private final int port;
    private volatile boolean abandoned;

    private ForwardedChannel(SshConnection link, String host, int port) {
        super(link.client.getConnection(), "direct-tcpip");
        this.host = host;
        this.port = port;
    }

    static ConnectionStreams open(SshConnection link, String host, int port, Duration timeout, Executor helpers)
            throws IOException {
        ForwardedChannel channel = new ForwardedChannel(link, host, port);
        String address = HostAndPort.fromParts(host, port).toString();
        try {
            channel.trans.write(channel.buildOpenReq());
            if (!channel.openEvent.tryAwait(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                channel.abandoned = true;
                throw new IOException("connecting to " + address + " timed out after " + Durations.format(timeout)
                        + "; check that the host is up");
            }
        } catch (OpenFailException e) {
            boolean forbidden = e.getReason() == OpenFailException.Reason.ADMINISTRATIVELY_PROHIBITED;
            throw new IOException(
                    "cannot connect to " + address + ": "
                            + (forbidden
                                    ? "forwarding is not allowed; check sshd's AllowTcpForwarding"
                                    : e.getMessage()),
                    e);
        } catch (SSHException e) {
            channel.abandoned = true;
            link.closeIfLost(e);
            throw link.explain(e);
        }
        return new ConnectionStreams(
                channel.getInputStream(), channel.getOutputStream(), () -> channel.abandon(helpers));
    }

    @Override
    protected SSHPacket buildOpenReq() {
        return super.buildOpenReq()
                .putString(host)
                .putUInt32(port)
                .putString("127.0.0.1")
                .putUInt32(0);
    }

    @Override
    public void handle(Message message, SSHPacket packet) throws SSHException {
        // sshj takes data for a closed stream as a protocol error, and would drop everyone else's channels with it.
        synchronized (this) {
            if (message == Message.CHANNEL_DATA) {
                if (!abandoned) {
                    super.handle(message, packet);
                }
                return;
            }
        }
        super.handle(message, packet);
        if (message == Message.CHANNEL_OPEN_CONFIRMATION && abandoned) {
            sendClose();
        }
    }

    /** The output stream is left alone: a writer may hold its lock while it waits for this very thread. */
    @Override
    protected void closeAllStreams() {
        eofInputStreams();
    }

    /** sshj's own close waits for the peer. */
    private void abandon(Executor helpers) {
        synchronized (this) {
            abandoned = true;
            eofInputStreams();
        }
        helpers.execute(() -> ConnectionStreams.closeQuietly(this::sendClose));
    }
}
