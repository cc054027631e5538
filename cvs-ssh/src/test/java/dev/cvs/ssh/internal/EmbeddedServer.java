package dev.cvs.ssh.internal;

import com.google.common.base.Suppliers;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.schmizz.sshj.common.KeyType;
import org.apache.sshd.server.Environment;
import org.apache.sshd.server.ExitCallback;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.channel.ChannelSession;
import org.apache.sshd.server.command.Command;
import org.apache.sshd.server.forward.AcceptAllForwardingFilter;
import org.apache.sshd.sftp.server.SftpSubsystemFactory;

/** Apache MINA's SSH server on loopback. It runs commands on this machine, as the user who runs the tests. */
final class EmbeddedServer implements AutoCloseable {
    static final String PASSWORD = "correct horse";

    /** Making one takes up to seconds. */
    private static final Supplier<KeyPair> USER_KEY = Suppliers.memoize(EmbeddedServer::newRsaKey);

    final SshServer server = SshServer.setUpDefaultServer();
    final Path home;

    private final ExecutorService pumps = Executors.newCachedThreadPool();

    EmbeddedServer(Path home) throws IOException, GeneralSecurityException {
        this.home = home;
        KeyPair host = KeyPairGenerator.getInstance("EC").generateKeyPair();
        KeyPair user = USER_KEY.get();
        server.setHost("127.0.0.1,127.0.0.2");
        server.setKeyPairProvider(session -> List.of(host));
        server.setPublickeyAuthenticator((name, key, session) -> key.equals(user.getPublic()));
        server.setPasswordAuthenticator((name, password, session) -> password.equals(PASSWORD));
        server.setCommandFactory((channel, line) -> new ShellCommand(line));
        server.setSubsystemFactories(List.of(new SftpSubsystemFactory()));
        server.setForwardingFilter(AcceptAllForwardingFilter.INSTANCE);
        server.start();
        Files.writeString(
                home.resolve("key"),
                "-----BEGIN PRIVATE KEY-----\n"
                        + Base64.getMimeEncoder()
                                .encodeToString(user.getPrivate().getEncoded()) + "\n-----END PRIVATE KEY-----\n");
        Files.writeString(
                home.resolve("known_hosts"),
                Stream.of(1, 2)
                        .map(last -> "[127.0.0." + last + "]:" + server.getPort() + " "
                                + KeyType.fromKey(host.getPublic()) + " " + KnownHosts.encode(host.getPublic()) + "\n")
                        .collect(Collectors.joining()));
    }

    private static KeyPair newRsaKey() {
        try {
            KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
            rsa.initialize(2048);
            return rsa.generateKeyPair();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Two nodes that are both this server, with no way to log in yet. */
    Cluster.Builder cluster() {
        return Cluster.builder()
                .addNodes(node("a"), node("b", 2))
                .port(server.getPort())
                .knownHosts(home.resolve("known_hosts"))
                .workDir(home.toString());
    }

    Orchestrator open(Cluster.Builder cluster) {
        return SshProvider.open(cluster.build(), new LocalAccount("tester", home, home, Map.of()));
    }

    static Node node(String name) {
        return node(name, 1);
    }

    /** Two names for one address would be refused. */
    static Node node(String name, int last) {
        return Node.builder().name(name).address("127.0.0." + last).build();
    }

    /** A loopback port on which nothing listens. */
    static int closedPort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        server.stop(true);
        pumps.shutdownNow();
    }

    /** Runs a command line as sshd does: under a shell, in a session of its own, and it outlives its channel. */
    private final class ShellCommand implements Command {
        private final String line;
        private InputStream in;
        private OutputStream out;
        private OutputStream err;
        private ExitCallback callback;

        ShellCommand(String line) {
            this.line = line;
        }

        @Override
        public void setInputStream(InputStream in) {
            this.in = in;
        }

        @Override
        public void setOutputStream(OutputStream out) {
            this.out = out;
        }

        @Override
        public void setErrorStream(OutputStream err) {
            this.err = err;
        }

        @Override
        public void setExitCallback(ExitCallback callback) {
            this.callback = callback;
        }

        @Override
        public void start(ChannelSession channel, Environment environment) throws IOException {
            Process process = new ProcessBuilder("setsid", "sh", "-c", line)
                    .directory(home.toFile())
                    .start();
            pumps.execute(() -> {
                pump(in, process.getOutputStream());
                ConnectionStreams.closeQuietly(process.getOutputStream());
            });
            CompletableFuture<Void> errors =
                    CompletableFuture.runAsync(() -> pump(process.getErrorStream(), err), pumps);
            pumps.execute(() -> {
                pump(process.getInputStream(), out);
                errors.join();
                callback.onExit(process.onExit().join().exitValue());
            });
        }

        @Override
        public void destroy(ChannelSession channel) {}

        private static void pump(InputStream from, OutputStream to) {
            byte[] buffer = new byte[32 << 10];
            try {
                for (int count = from.read(buffer); count >= 0; count = from.read(buffer)) {
                    to.write(buffer, 0, count);
                    to.flush();
                }
            } catch (IOException ignored) {
                // One end has gone away.
            }
        }
    }
}
