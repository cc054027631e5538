package dev.cvs.ssh.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cvs.ConfigException;
import dev.cvs.Secret;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Endpoint;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.testkit.OrchestratorContract;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Provider;
import java.security.Security;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.sshd.server.auth.keyboard.UserAuthKeyboardInteractiveFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class EmbeddedServerTest extends OrchestratorContract {
    private EmbeddedServer ssh;

    @BeforeEach
    void startServer(@TempDir Path home) throws IOException, GeneralSecurityException {
        ssh = new EmbeddedServer(home);
    }

    @AfterEach
    void stopServer() throws IOException {
        ssh.close();
    }

    @Override
    protected Orchestrator open() {
        return ssh.open(withKey());
    }

    @Override
    protected Optional<Orchestrator> openWithUnreachableNode() {
        return Optional.of(ssh.open(withKey()
                .addNodes(Node.builder()
                        .from(EmbeddedServer.node("dead"))
                        .port(EmbeddedServer.closedPort())
                        .build())));
    }

    @Test
    void oneConnectionPerNodeServesEverythingAndNoProviderIsRegistered() {
        Provider[] before = Security.getProviders();
        try (Orchestrator cluster = open()) {
            cluster.exec(Command.of("true"));
            cluster.exec(Command.probe("true"));
            cluster.upload(ssh.home.resolve("key"), "copy");
            followToEnd(cluster, cluster.start("p", Command.of("true")));

            assertThat(ssh.server.getActiveSessions()).hasSize(2);
        }
        await().until(() -> ssh.server.getActiveSessions().isEmpty());
        assertThat(Security.getProviders()).isEqualTo(before);
    }

    @Test
    void twoNamesForOneServerAreBothRefused() {
        try (Orchestrator cluster = ssh.open(withKey().addNodes(EmbeddedServer.node("twin")))) {
            assertThat(cluster.forJob("twins", Map.of()).exec(Command.of("true")))
                    .filteredOn(result -> !result.succeeded())
                    .isNotEmpty()
                    .allMatch(result -> result.describe().contains("a,twin are the same machine"))
                    .extracting(ExecResult::node)
                    .containsExactly("a", "twin");
        }
    }

    @Test
    void aPasswordWorksByEitherMethodAndAWrongOneIsDeniedWithoutBeingShown() {
        assertThat(first(ssh.cluster().password(Secret.parse(EmbeddedServer.PASSWORD)))
                        .succeeded())
                .isTrue();
        assertThat(first(ssh.cluster().password(Secret.parse("wrong horse"))).describe())
                .contains("as tester was denied (tried the password)")
                .doesNotContain("horse");

        ssh.server.setUserAuthFactories(List.of(UserAuthKeyboardInteractiveFactory.INSTANCE));
        assertThat(first(ssh.cluster().password(Secret.parse(EmbeddedServer.PASSWORD)))
                        .succeeded())
                .isTrue();
    }

    @Test
    void eachWayOfNotGettingInHasItsOwnMessage() throws IOException {
        Path other = Files.writeString(ssh.home.resolve("other_hosts"), "");
        assertThat(first(withKey().knownHosts(other)).describe()).contains("is unknown", "ssh-keyscan", "accept-new");
        Files.writeString(other, "\n[127.0.0.1]:" + ssh.server.getPort() + " ecdsa-sha2-nistp256 AAAA\n");
        assertThat(first(withKey().knownHosts(other).hostKeys(Cluster.HostKeys.ACCEPT_NEW))
                        .describe())
                .contains("has changed", "other_hosts:2", "ssh-keygen -R");
        assertThat(first(withKey().port(EmbeddedServer.closedPort())).describe())
                .contains("refused the connection");
        assertThat(first(ssh.cluster()).describe()).contains("was denied (no key, ssh-agent or password was found)");
        try (ServerSocket mute = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            assertThat(first(withKey().port(mute.getLocalPort()).connectTimeout(Duration.ofMillis(300)))
                            .describe())
                    .contains("login timed out after 300ms");
        }
    }

    @Test
    void aKeyFileThatCannotWorkIsAConfigurationError() throws IOException {
        assertThatThrownBy(() -> ssh.open(ssh.cluster().key(ssh.home.resolve("absent"))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("absent does not exist");
        assertThatThrownBy(() -> ssh.open(ssh.cluster().key(ssh.home.resolve("known_hosts"))))
                .hasMessageContaining("is not a private key");
    }

    @Test
    void acceptNewRecordsAKeyOnceOnALineOfItsOwn() throws IOException {
        Path file = Files.writeString(ssh.home.resolve("new_hosts"), "# no newline at the end");
        try (Orchestrator cluster = ssh.open(withKey().knownHosts(file).hostKeys(Cluster.HostKeys.ACCEPT_NEW))) {
            assertThat(cluster.exec(Command.of("true"))).isNotEmpty().allMatch(ExecResult::succeeded);
        }

        assertThat(Files.readAllLines(file))
                .containsExactlyInAnyOrderElementsOf(
                        ("# no newline at the end\n" + Files.readString(ssh.home.resolve("known_hosts")))
                                .lines()
                                .toList());
    }

    @Test
    void aCommandThatLosesItsConnectionIsNotRunAgainAndTheNextOneReconnects() {
        Path runs = ssh.home.resolve("runs");
        try (Orchestrator cluster = open()) {
            Orchestrator job = cluster.on(List.of("a")).forJob("lost-" + UUID.randomUUID(), Map.of());
            CompletableFuture<List<ExecResult>> lost =
                    CompletableFuture.supplyAsync(() -> job.exec(Command.of("echo ran >>" + runs + "; sleep 60")));
            await().until(() -> Files.exists(runs));

            dropConnections();

            assertThat(lost.join().get(0).describe()).startsWith("unreachable: the connection was lost");
            assertThat(job.exec(Command.of("cat " + runs)).get(0).stdout()).isEqualTo("ran\n");
        }
    }

    @Test
    void aDetachedProcessSurvivesALostConnectionWithNoLineLost() {
        try (Orchestrator cluster = open()) {
            ProcessGroup group = cluster.start("p", Command.of("for i in $(seq 10); do echo $i; sleep 0.1; done"));

            dropConnections();

            assertThat(followToEnd(cluster, group))
                    .isNotEmpty()
                    .allMatch(status -> status.succeeded() && status.lines().size() == 10);
        }
    }

    @Test
    void aPortIsReachedDirectlyIfItCanBeAndElseThroughATunnel() throws IOException {
        int port = EmbeddedServer.closedPort();
        try (Orchestrator cluster = open()) {
            Endpoint tunnel = cluster.reach("a", port);
            try (ServerSocket service = new ServerSocket(port, 5, InetAddress.getLoopbackAddress());
                    Socket client = new Socket(InetAddress.getByName(tunnel.host()), tunnel.port())) {
                client.getOutputStream().write(41);
                try (Socket served = service.accept()) {
                    served.getOutputStream().write(served.getInputStream().read() + 1);
                }

                assertThat(client.getInputStream().readAllBytes()).containsExactly(42);
                assertThat(tunnel.tunnelled()).isTrue();
                assertThat(cluster.reach("a", port)).isEqualTo(new Endpoint("127.0.0.1", port, false));
            }
        }
    }

    private void dropConnections() {
        ssh.server.getActiveSessions().forEach(session -> session.close(true));
    }

    private Cluster.Builder withKey() {
        return ssh.cluster().key(ssh.home.resolve("key"));
    }

    private ExecResult first(Cluster.Builder cluster) {
        try (Orchestrator orchestrator = ssh.open(cluster)) {
            return orchestrator.execEach(Map.of("a", Command.of("true"))).get(0);
        }
    }
}
