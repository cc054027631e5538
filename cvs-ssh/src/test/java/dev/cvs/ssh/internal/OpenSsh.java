package dev.cvs.ssh.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A real sshd on loopback, with its keys and the home folder of its sessions in one temporary folder. */
final class OpenSsh implements AutoCloseable {
    final Path home;
    final int port = EmbeddedServer.closedPort();
    final Map<String, String> env = new HashMap<>();

    private final List<Process> started = new ArrayList<>();
    private Process sshd;

    OpenSsh(Path home) {
        this.home = home;
        run(
                "ssh-keygen -qt ed25519 -N '' -f host; ssh-keygen -qt ed25519 -N '' -f key; cp key.pub authorized_keys; mkdir -p .ssh /run/sshd");
        trust(name() + " " + publicKey("host"));
    }

    /** Starts the server. The options come before the usual ones, and so win. */
    OpenSsh start(String... options) {
        String hostKey = String.join("", options).contains("HostKey ") ? "" : "HostKey " + home + "/host";
        write(
                "sshd_config",
                String.join("\n", options) + "\n" + """
                ListenAddress 127.0.0.1:%d
                %s
                AuthorizedKeysFile HOME_DIR/authorized_keys
                SetEnv HOME=HOME_DIR
                PidFile none
                StrictModes no
                UsePAM no
                PasswordAuthentication no
                KbdInteractiveAuthentication no
                Subsystem sftp internal-sftp
                """.formatted(port, hostKey).replace("HOME_DIR", home.toString()));
        write("log", "");
        sshd = spawn("/usr/sbin/sshd", "-D", "-f", home + "/sshd_config", "-E", home + "/log");
        await().pollInterval(Duration.ofMillis(10)).until(() -> log().contains("listening"));
        return this;
    }

    /** The processes that serve connections. */
    List<ProcessHandle> sessions() {
        return sshd.descendants()
                .filter(process -> process.info().command().orElse("").contains("sshd"))
                .toList();
    }

    /** Starts it at this many addresses of the loopback. */
    OpenSsh startAt(int addresses, String options) {
        trust("[127.0.0.*]:" + port + " " + publicKey("host"));
        return start(IntStream.rangeClosed(2, addresses)
                .mapToObj(last -> "ListenAddress 127.0.0." + last + ":" + port + "\n")
                .collect(Collectors.joining("", "", options)));
    }

    String log() throws IOException {
        return Files.readString(home.resolve("log"));
    }

    long logins() throws IOException {
        return log().lines().filter(line -> line.startsWith("Accepted")).count();
    }

    /** The server's name in known_hosts. */
    String name() {
        return "[127.0.0.1]:" + port;
    }

    String publicKey(String file) {
        return run("cut -d' ' -f1,2 " + file + ".pub").strip();
    }

    void trust(String... lines) {
        write(".ssh/known_hosts", String.join("\n", lines) + "\n");
    }

    /** One node, with no key given. */
    Cluster.Builder bare() {
        return Cluster.builder().addNodes(EmbeddedServer.node("a")).port(port).workDir(home.toString());
    }

    Cluster.Builder cluster() {
        return bare().key(home.resolve("key"));
    }

    Orchestrator open(Cluster.Builder cluster) {
        return SshProvider.open(cluster.build(), new LocalAccount(System.getProperty("user.name"), home, home, env));
    }

    /** What comes of running {@code true} on the first node. */
    ExecResult attempt(Cluster.Builder cluster) {
        try (Orchestrator orchestrator = open(cluster)) {
            return orchestrator.exec(Command.of("true")).get(0);
        }
    }

    /** Whether OpenSSH's own client gets in with the same key and known_hosts. */
    boolean clientGetsIn() {
        return run("ssh -F /dev/null -o BatchMode=yes -o UpdateHostKeys=no -o UserKnownHostsFile=.ssh/known_hosts -i key -p "
                        + port + " 127.0.0.1 echo in 2>/dev/null || true")
                .equals("in\n");
    }

    void write(String file, String content) {
        try {
            Files.writeString(home.resolve(file), content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a script in the folder; it must succeed. */
    String run(String script) {
        try {
            ProcessBuilder builder = new ProcessBuilder("bash", "-ec", script)
                    .directory(home.toFile())
                    .redirectErrorStream(true);
            builder.environment().remove("SSH_AUTH_SOCK");
            builder.environment().putAll(env);
            Process process = builder.start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue())
                    .as("%s: %s", script, output)
                    .isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Process spawn(String... command) {
        try {
            Process process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            started.add(process);
            return process;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        for (Process process : started) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }
}
