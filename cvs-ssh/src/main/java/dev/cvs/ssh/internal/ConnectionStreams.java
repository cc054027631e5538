package dev.cvs.ssh.internal;

import com.google.common.primitives.Ints;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;

/**
 * The byte streams beneath one SSH connection: a socket, a channel through a jump host, or a ProxyCommand. It notes
 * when the peer was last heard. Closing it is the only thing that frees a thread stuck on a dead peer.
 */
final class ConnectionStreams implements AutoCloseable {
    private static final int READ_BUFFER = 4 << 10;

    final InputStream in;
    final OutputStream out;

    private final AutoCloseable resource;
    private volatile long lastHeard = System.nanoTime();
    private volatile boolean heardAtAll;

    ConnectionStreams(InputStream in, OutputStream out, AutoCloseable resource) {
        this.out = out;
        this.resource = resource;
        // sshj reads each packet's length and body apart, which would be two system calls.
        this.in = new BufferedInputStream(
                new FilterInputStream(in) {
                    @Override
                    public int read(byte[] bytes, int offset, int length) throws IOException {
                        int count = super.read(bytes, offset, length);
                        if (count > 0) {
                            lastHeard = System.nanoTime();
                            heardAtAll = true;
                        }
                        return count;
                    }

                    @Override
                    public int available() {
                        return 0;
                    }
                },
                READ_BUFFER);
    }

    static ConnectionStreams connect(
            Socket socket, Optional<String> from, InetAddress address, int port, Duration timeout) throws IOException {
        try {
            // With Nagle's algorithm every command would wait 40 ms for an acknowledgement.
            socket.setTcpNoDelay(true);
            if (from.isPresent()) {
                socket.bind(new InetSocketAddress(from.get(), 0));
            }
            socket.connect(new InetSocketAddress(address, port), Ints.saturatedCast(timeout.toMillis()));
            return new ConnectionStreams(socket.getInputStream(), socket.getOutputStream(), socket);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    static ConnectionStreams ofCommand(String command) throws IOException {
        Process proxy = new ProcessBuilder("sh", "-c", "exec " + command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        return new ConnectionStreams(proxy.getInputStream(), proxy.getOutputStream(), () -> {
            proxy.descendants().forEach(ProcessHandle::destroy);
            proxy.toHandle().destroy();
        });
    }

    long lastHeard() {
        return lastHeard;
    }

    boolean heardAtAll() {
        return heardAtAll;
    }

    @Override
    public void close() {
        closeQuietly(resource);
    }

    static void closeQuietly(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception ignored) {
            // It is being given up, so nothing depends on how that went.
        }
    }
}
