package dev.cvs.ssh.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.Secret;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys, certificates, the agent, known_hosts and jump hosts, with files made by OpenSSH's own tools. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class OpenSshLoginTest {
    private OpenSsh ssh;

    @BeforeEach
    void makeKeys(@TempDir Path home) {
        ssh = new OpenSsh(home);
    }

    @AfterEach
    void stopServer() {
        ssh.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-t ed25519",
                "-t ecdsa",
                "-t rsa -b 2048",
                "-t rsa -b 2048 -m PEM",
                "-t ecdsa -m PEM",
                "-t rsa -b 2048 -m PKCS8"
            })
    void everyKindOfKeyWorksPlainAndEncrypted(String kind) {
        ssh.run(
                "ssh-keygen -q " + kind + " -N '' -f plain; ssh-keygen -q " + kind
                        + " -a 2 -N 'open sesame' -f locked; cat plain.pub locked.pub >authorized_keys; rm plain.pub locked.pub");
        Path locked = ssh.start().home.resolve("locked");

        assertGetsIn(ssh.bare().key(ssh.home.resolve("plain")));
        assertGetsIn(ssh.bare().key(locked).passphrase(Secret.parse("open sesame")));
        assertThatThrownBy(() -> ssh.open(ssh.bare().key(locked)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("is encrypted");
        assertThatThrownBy(() -> ssh.open(ssh.bare().key(locked).passphrase(Secret.parse("wrong"))))
                .hasMessageContaining("does not open with the given passphrase");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ed25519", "ecdsa", "rsa"})
    void userCertificatesWorkFromAFileAndFromTheAgent(String type) {
        ssh.run("ssh-keygen -qt ed25519 -N '' -f ca; ssh-keygen -qt " + type
                + " -N '' -f user; ssh-keygen -qs ca -I id -n $(id -un) -V -1h:+1h user.pub");
        ssh.start("TrustedUserCAKeys " + ssh.home + "/ca.pub");
        assertGetsIn(ssh.bare().key(ssh.home.resolve("user")));

        startAgent("user");
        assertGetsIn(ssh.bare());
    }

    @Test
    void anExpiredCertificateDoesNotLockOutItsKey() {
        ssh.run("ssh-keygen -qt ed25519 -N '' -f ca; ssh-keygen -qs ca -I id -n $(id -un) -V -2h:-1h key.pub");

        ssh.start("TrustedUserCAKeys " + ssh.home + "/ca.pub");

        assertGetsIn(ssh.cluster());
    }

    @Test
    void theAgentSignsForALockedKeyButIsNotTriedInPlaceOfAnother() {
        startAgent("key");
        ssh.start().run("ssh-keygen -qp -a 2 -N secret -f key; rm key.pub; ssh-keygen -qt ed25519 -N '' -f stranger");

        assertGetsIn(ssh.cluster());
        assertThat(ssh.attempt(ssh.bare().key(ssh.home.resolve("stranger"))).describe())
                .contains("was denied (tried key " + ssh.home + "/stranger)");
    }

    @Test
    void aStaleAgentSocketDoesNotKeepTheUsualKeyFromWorking() {
        ssh.env.put("SSH_AUTH_SOCK", ssh.home + "/gone");
        ssh.start().run("cp key .ssh/id_ed25519");

        assertGetsIn(ssh.bare());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NAME KEY                      | true  | ''
            127.0.0.1 KEY                 | true  | ''
            x,[127.0.?.*]:* KEY comment   | true  | ''
            NAME OTHER;NAME KEY           | true  | ''
            garbage;NAME KEY              | true  | ''
            NAME KEY;@revoked * KEY       | false | is revoked at
            NAME KEY;@revoked foo KEY     | true  | ''
            foo,!bar KEY                  | false | is unknown
            *,!NAME,!127.0.0.1 KEY        | false | is unknown
            NAME OTHER                    | false | has changed
            NAME OTHER;127.0.0.1 KEY      | false | has changed
            """)
    void knownHostsAreJudgedAsOpenSshJudgesThem(String lines, boolean trusted, String cause) {
        ssh.start()
                .trust(lines.replace("NAME", ssh.name())
                        .replace("OTHER", ssh.publicKey("key"))
                        .replace("KEY", ssh.publicKey("host"))
                        .replace(';', '\n'));

        ExecResult result = ssh.attempt(ssh.cluster());

        assertThat(result.succeeded()).as(result.describe()).isEqualTo(trusted).isEqualTo(ssh.clientGetsIn());
        assertThat(result.describe()).contains(cause);
    }

    @Test
    void hashedEntriesHoldUnderManyThreads() {
        ssh.run("ssh-keygen -qH -f .ssh/known_hosts");
        KnownHosts hosts = new KnownHosts();
        List<Path> files = List.of(ssh.home.resolve(".ssh/known_hosts"));

        assertThat(IntStream.range(0, 4000)
                        .parallel()
                        .map(i -> hosts.about(i % 2 == 0 ? ssh.name() : "other", files)
                                        .size()
                                + i % 2))
                .containsOnly(1);
        ssh.start();
        assertGetsIn(ssh.cluster());
    }

    @ParameterizedTest
    @ValueSource(strings = {"rsa", "ecdsa"})
    void theKindOfHostKeyThatIsOnRecordIsAskedFor(String type) {
        ssh.run("ssh-keygen -qt " + type + " -N '' -f second");
        ssh.start("HostKey " + ssh.home + "/host", "HostKey " + ssh.home + "/second")
                .trust(ssh.name() + " " + ssh.publicKey("second"));

        assertGetsIn(ssh.cluster());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ed25519 | -n 127.0.0.1            | ''            | true
            rsa     | -n 127.0.0.1            | ''            | true
            ed25519 | -n elsewhere            | ''            | false
            ed25519 | -n 127.0.0.1 -V -2h:-1h | ''            | false
            ed25519 | -n 127.0.0.1            | @revoked * CA | false
            """)
    void hostCertificatesAreJudgedAsOpenSshJudgesThem(String type, String options, String moreLines, boolean trusted) {
        ssh.run("ssh-keygen -qt " + type + " -N '' -f ca; ssh-keygen -qt " + type
                + " -N '' -f signed; ssh-keygen -qs ca -h -I id " + options + " signed.pub");
        ssh.start("HostKey " + ssh.home + "/signed", "HostCertificate " + ssh.home + "/signed-cert.pub");
        ssh.trust("@cert-authority * " + ssh.publicKey("ca"), moreLines.replace("CA", ssh.publicKey("ca")));

        ExecResult result = ssh.attempt(ssh.cluster());

        assertThat(result.succeeded()).as(result.describe()).isEqualTo(trusted).isEqualTo(ssh.clientGetsIn());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Ciphers aes256-gcm@openssh.com",
                "Ciphers aes256-ctr",
                "KexAlgorithms ecdh-sha2-nistp384",
                "KexAlgorithms diffie-hellman-group14-sha256",
                "RekeyLimit 256K"
            })
    void aHardenedServerWorks(String option) {
        try (Orchestrator cluster = ssh.start(option).open(ssh.cluster())) {
            String payload = "x".repeat(2 << 20);

            assertThat(cluster.exec(Command.of("cat").withStdin(payload)))
                    .isNotEmpty()
                    .allMatch(result -> result.stdout().equals(payload));
        }
    }

    @Test
    void brokenCiphersAreNotOffered() {
        assertThat(ssh.start("Ciphers aes128-cbc,3des-cbc")
                        .attempt(ssh.cluster())
                        .describe())
                .contains("handshake", "failed");
    }

    @Test
    void manyNodesShareOneConnectionToTheirJumpHost(@TempDir Path gateHome) throws IOException {
        try (OpenSsh gate = new OpenSsh(gateHome).start()) {
            ssh.start().trust(ssh.name() + " " + ssh.publicKey("host"), gate.name() + " " + gate.publicKey("host"));
            ssh.write(".ssh/config", """
                    Host gate
                      Port %d
                      IdentityFile %s/key
                    Host gpu*
                      ProxyJump gate
                      Port %d
                      IdentityFile ~/key
                    Host *
                      HostName 127.0.0.1
                    """.formatted(gate.port, gateHome, ssh.port));
            List<Node> nodes = new ArrayList<>(Node.list("gpu[1-16]"));
            nodes.add(Node.builder()
                    .name("gpu-dead")
                    .port(EmbeddedServer.closedPort())
                    .build());

            try (Orchestrator cluster = ssh.open(Cluster.builder().nodes(nodes))) {
                List<ExecResult> results = cluster.exec(Command.of("head -c 1M /dev/zero"));

                assertThat(results.subList(0, 16))
                        .isNotEmpty()
                        .allMatch(result -> result.stdout().length() == 1 << 20);
                assertThat(results.get(16).describe()).contains("via the jump host 127.0.0.1:" + gate.port, "refused");
                assertThat(cluster.reach("gpu1", ssh.port).tunnelled()).isTrue();
                assertThat(gate.logins()).isEqualTo(1);

                gate.sessions().forEach(ProcessHandle::destroyForcibly);
                assertThat(cluster.on(List.of("gpu1", "gpu2")).exec(Command.of("true")))
                        .isNotEmpty()
                        .allMatch(ExecResult::succeeded);
            }
        }
    }

    @Test
    void aProxyCommandAndMatchExecWork() {
        ssh.start().write(".ssh/config", """
                Match exec "test %%h = 127.0.0.1"
                  IdentityFile %s/key
                  UserKnownHostsFile %s/.ssh/known_hosts
                  ProxyCommand bash -c 'touch %s/proxied; exec 3<>/dev/tcp/%%h/%%p; cat <&3 & exec cat >&3'
                """.formatted(ssh.home, ssh.home, ssh.home));

        assertGetsIn(ssh.bare());
        assertThat(ssh.home.resolve("proxied")).exists();
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpu1", "gpu9", "gate", "other"})
    void ourReadingOfTheConfigurationAgreesWithSsh(String alias) {
        ssh.write(".ssh/config", LoginTargetsTest.CONFIG);
        Cluster cluster = Cluster.builder().addNodes(Node.named(alias)).build();

        LoginTarget target = new LoginTargets(cluster, new LocalAccount("local", ssh.home, ssh.home, Map.of()))
                .of(Node.named(alias));

        assertThat(ssh.run("ssh -GT -F .ssh/config " + alias).lines())
                .contains("hostname " + target.host(), "user " + target.user(), "port " + target.port());
    }

    private void startAgent(String key) {
        Path socket = ssh.home.resolve("agent");
        ssh.spawn("ssh-agent", "-D", "-a", socket.toString());
        ssh.env.put("SSH_AUTH_SOCK", socket.toString());
        ssh.run("until ssh-add -q " + key + "; do sleep 0.05; done");
    }

    private void assertGetsIn(Cluster.Builder cluster) {
        assertThat(ssh.attempt(cluster).describe()).isEqualTo("exited with 0");
    }
}
