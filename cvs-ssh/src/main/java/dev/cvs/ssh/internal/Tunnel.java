package dev.cvs.ssh.internal;

import dev.cvs.cluster.Endpoint;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** A port on the runner's loopback that leads to a port of a node, through whichever connection is up at the time. */
final class Tunnel implements AutoCloseable {
    private static final int BACKLOG = 1024;

    private final ServerSocket listener = new ServerSocket(0, BACKLOG, InetAddress.getLoopbackAddress());
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
    private final HostConnection links;
    private final int port;
    private final Duration timeout;
    private final Executor helpers;

    Tunnel(HostConnection links, int port, Duration timeout, Executor helpers) throws IOException {
        this.links = links;
        this.port = port;
        this.timeout = timeout;
        this.helpers = helpers;
        helpers.execute(this::accept);
    }

    Endpoint endpoint() {
        return new Endpoint(listener.getInetAddress().getHostAddress(), listener.getLocalPort(), true);
    }

    @Override
    public void close() {
        ConnectionStreams.closeQuietly(listener);
        clients.forEach(ConnectionStreams::closeQuietly);
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                clients.add(client);
                helpers.execute(() -> serve(client));
            }
        } catch (IOException | RejectedExecutionException ignored) {
            // The tunnel has been closed.
        }
    }

    private void serve(Socket client) {
        try (client;
                ConnectionStreams far = connect()) {
            client.setTcpNoDelay(true);
            helpers.execute(() -> relayRequests(client, far));
            relay(far.in, client.getOutputStream());
        } catch (IOException ignored) {
            // The client sees its connection close, as it would if it had connected directly.
        } finally {
            clients.remove(client);
        }
    }

    private static void relayRequests(Socket client, ConnectionStreams far) {
        try (OutputStream out = far.out) {
            relay(client.getInputStream(), out);
        } catch (IOException e) {
            far.close();
        }
    }

    /** A server may listen on the node's loopback alone, or on its own address alone. */
    private ConnectionStreams connect() throws IOException {
        try {
            return ForwardedChannel.open(links.first(), "localhost", port, timeout, helpers);
        } catch (IOException e) {
            return ForwardedChannel.open(links.first(), links.target.host(), port, timeout, helpers);
        }
    }

    private static void relay(InputStream in, OutputStream out) throws IOException {
        byte[] buffer = new byte[16 << 10];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            out.write(buffer, 0, count);
            out.flush();
        }
    }
}
