package dev.cvs.ssh.internal;

import com.google.common.base.Throwables;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.hierynomus.sshj.userauth.agent.AgentConnection;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The way to ssh-agent. Each request gets a connection of its own with a deadline, so that an agent that hangs, as a
 * forwarded one does when its link is gone, or an interrupted login, does not spoil later logins.
 */
final class AgentSocket implements AgentConnection {
    // Long enough for a person to touch a hardware key.
    private static final int PATIENCE_SECONDS = 20;
    private static final int MAX_ANSWER = 1 << 20;

    private final String path;
    private final ByteArrayOutputStream request = new ByteArrayOutputStream();
    private InputStream answer = InputStream.nullInputStream();

    AgentSocket(String path) {
        this.path = path;
    }

    @Override
    public OutputStream getOutputStream() {
        return request;
    }

    @Override
    public InputStream getInputStream() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                return answer().read();
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return answer().read(bytes, offset, length);
            }
        };
    }

    @Override
    public void close() {}

    /** Sends what has been written, if anything, and returns the answer to it. */
    private InputStream answer() throws IOException {
        if (request.size() == 0) {
            return answer;
        }
        byte[] message = request.toByteArray();
        request.reset();
        FutureTask<byte[]> exchange = new FutureTask<>(() -> exchange(message));
        Thread thread = new Thread(exchange, "cvs-ssh-agent");
        thread.setDaemon(true);
        thread.start();
        try {
            answer = new ByteArrayInputStream(exchange.get(PATIENCE_SECONDS, TimeUnit.SECONDS));
            return answer;
        } catch (InterruptedException e) {
            throw HostConnection.interrupted();
        } catch (TimeoutException e) {
            throw new IOException("ssh-agent did not answer within " + PATIENCE_SECONDS + "s", e);
        } catch (ExecutionException e) {
            throw new IOException(Throwables.getRootCause(e).getMessage(), e);
        } finally {
            // The interrupt closes the channel.
            exchange.cancel(true);
        }
    }

    private byte[] exchange(byte[] message) throws IOException {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
            Channels.newOutputStream(channel).write(message);
            DataInputStream in = new DataInputStream(Channels.newInputStream(channel));
            int length = in.readInt();
            if (length < 0 || length > MAX_ANSWER) {
                throw new IOException(path + " is not an ssh-agent");
            }
            return Bytes.concat(Ints.toByteArray(length), in.readNBytes(length));
        }
    }
}
