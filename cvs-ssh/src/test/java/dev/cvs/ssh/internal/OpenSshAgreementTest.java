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
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Puts each configuration to OpenSSH's own client and to ours. Where ssh does not get in, nothing of ours may. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
@Execution(ExecutionMode.CONCURRENT)
class OpenSshAgreementTest {
    /** Comes after each case's own lines. The host is called node. */
    private static final String USUAL = """
            Match all
              HostName 127.0.0.1
              Port PORT
              UserKnownHostsFile DIR/.ssh/known_hosts
              GlobalKnownHostsFile /dev/null
              IdentityFile DIR/key
              UpdateHostKeys no
              BatchMode yes
            """;

    private static final String FUNCTIONS = """
            make() { ssh-keygen -q -N '' -f "$@"; }
            certify() { [ -e ca ] || make ca -t ed25519; ssh-keygen -qs ca -h -I id "$@" host.pub; echo "@cert-authority * $(<ca.pub)" >.ssh/known_hosts; }
            serve() { echo "$*" >>server; }
            agent() { until ssh-add -q "$@"; do sleep 0.05; done; }
            : >server
            """;

    private OpenSsh ssh;

    @BeforeEach
    void makeKeys(@TempDir Path home) {
        ssh = new OpenSsh(home);
    }

    @AfterEach
    void stopServer() {
        ssh.close();
    }

    /** The last column is empty if both get in, and otherwise what our refusal says. */
    @ParameterizedTest(name = "{0} / {1}")
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            :                                                     ! RevokedHostKeys DIR/key.pub            !
            :                                                     ! RevokedHostKeys DIR/host.pub           ! is revoked in
            :                                                     ! RevokedHostKeys DIR/absent             ! cannot be read
            echo junk >list                                       ! RevokedHostKeys DIR/list               ! not a key
            ssh-keygen -qkf krl key.pub                           ! RevokedHostKeys DIR/krl                !
            ssh-keygen -qkf krl host.pub                          ! RevokedHostKeys DIR/krl                ! is revoked in
            certify -n 127.0.0.1                                  ! RevokedHostKeys DIR/ca.pub             ! is revoked in
            certify -n 127.0.0.1 -z 7; echo serial: 7 >s; ssh-keygen -qkf krl -s ca.pub s ! RevokedHostKeys DIR/krl ! is revoked in
            :                                                     ! RevokedHostKey DIR/host.pub            ! Bad configuration option
            mv .ssh/known_hosts pins                              ! KnownHostsCommand /bin/grep -F -h 127.0.0.1 DIR/pins !
            sed "s, .*, $(<key.pub)," .ssh/known_hosts >pins; : >.ssh/known_hosts ! KnownHostsCommand /bin/cat DIR/pins|StrictHostKeyChecking accept-new ! has changed
            : >.ssh/known_hosts                                   ! KnownHostsCommand /bin/echo %H %t %K   !
            :                                                     ! KnownHostsCommand /bin/false           ! KnownHostsCommand exited
            mv .ssh/known_hosts pins-node                         ! UserKnownHostsFile DIR/pins-%k         !
            sed "s, .*, $(<key.pub)," .ssh/known_hosts >pins-$UID ! UserKnownHostsFile DIR/pins-%i|StrictHostKeyChecking accept-new ! has changed
            :                                                     ! UserKnownHostsFile DIR/${UNSET}        ! UNSET
            :                                                     ! Host 127.0.0.1|ProxyCommand false      !
            :                                                     ! Host 127.0.0.1|ProxyCommand false|Match final all ! ProxyCommand ended
            : >.ssh/known_hosts                                   ! Match final all|StrictHostKeyChecking no|Host *|StrictHostKeyChecking yes ! is unknown
            certify -n 127.0.0.1                                  ! #                                      !
            certify -n 127.0.0.1 -O critical:x=y                  ! #                                      ! critical options
            certify -n '127.0.0.*'                                ! #                                      ! and not 127.0.0.1
            make ca -t rsa -b 2048; certify -n 127.0.0.1 -t ssh-rsa ! #                                    ! signed with ssh-rsa
            make ca -t rsa -b 2048; certify -n 127.0.0.1 -t ssh-rsa ! CASignatureAlgorithms +ssh-rsa       !
            certify -n 127.0.0.1                                  ! CASignatureAlgorithms -ssh-ed*         ! CASignatureAlgorithms
            make two -t ecdsa; serve HostKey DIR/host; serve HostKey DIR/two; { echo "* $(<two.pub)"; echo "@cert-authority * $(<key.pub)"; } >.ssh/known_hosts ! # !
            :                                                     ! HostKeyAlgorithms ecdsa-sha2-nistp256  ! handshake
            make two -t rsa -b 1024; serve HostKey DIR/two; echo "* $(<two.pub)" >.ssh/known_hosts ! RequiredRSASize 2048 ! RequiredRSASize
            serve Ciphers aes128-ctr                              ! Ciphers -aes128*                       ! handshake
            serve KexAlgorithms ecdh-sha2-nistp256                ! KexAlgorithms curve25519-sha256        ! handshake
            :                                                     ! PubkeyAuthentication no                ! PubkeyAuthentication rules out
            :                                                     ! PreferredAuthentications password      ! PreferredAuthentications rules out
            :                                                     ! PubkeyAcceptedAlgorithms rsa-sha2-512  ! PubkeyAcceptedAlgorithms
            chmod 644 key                                         ! #                                      ! open to other users
            :                                                     ! AddressFamily inet6                    ! AddressFamily
            sed -i 's/^/from="127.0.0.9" /' authorized_keys       ! BindAddress 127.0.0.9                  !
            :                                                     ! BindInterface nowhere                  ! BindInterface
            :                                                     ! ProxyUseFdpass yes|ProxyCommand false  ! ProxyUseFdpass
            echo "* $(<host.pub)" >.ssh/known_hosts               ! Match exec true originalhost node|ProxyJump 127.0.0.2:PORT !
            for n in 1 2 3; do make r$n -t rsa -b 1024; agent r$n; done; agent key; rm key key.pub ! #     !
            make ca -t ed25519; agent key; ssh-keygen -qs ca -I id -n $(id -un) key.pub; ssh-keygen -qp -a 2 -N locked -f key; : >authorized_keys; serve TrustedUserCAKeys DIR/ca.pub ! # !
            """)
    void weGetInExactlyWhereSshDoes(String setUp, String configuration, String refusal) throws IOException {
        prepare(setUp, configuration);

        boolean sshGetsIn =
                ssh.run("ssh -F .ssh/config node echo in 2>/dev/null || true").equals("in\n");

        assertThat(sshGetsIn).as("ssh gets in").isEqualTo(refusal == null);
        assertThat(attempt()).contains(refusal == null ? "exited with 0" : refusal);
    }

    /** OpenSSH refuses it from 10.3 on. */
    @Test
    void aHostCertificateThatNamesNobodyIsRefused() throws IOException {
        prepare("certify", "#");

        assertThat(attempt()).contains("is not valid: it names []");
    }

    @Test
    void aSlowAgentMakesNoNodeUnreachable() {
        ssh.write("ask", "#!/bin/sh\nsleep 0.4\n");
        ssh.run("chmod +x ask");
        ssh.env.put("SSH_AUTH_SOCK", ssh.home + "/agent");
        ssh.spawn(
                "env",
                "SSH_ASKPASS=" + ssh.home + "/ask",
                "SSH_ASKPASS_REQUIRE=force",
                "ssh-agent",
                "-D",
                "-a",
                ssh.home + "/agent");
        ssh.run("until ssh-add -qc key; do sleep 0.05; done");
        ssh.startAt(16, "MaxStartups 100");
        List<Node> nodes = IntStream.rangeClosed(1, 16)
                .mapToObj(last -> EmbeddedServer.node("n" + last, last))
                .toList();

        try (Orchestrator cluster = ssh.open(ssh.bare().nodes(nodes).connectTimeout(Duration.ofSeconds(4)))) {
            assertThat(cluster.exec(Command.of("true")))
                    .extracting(ExecResult::describe)
                    .containsOnly("exited with 0");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', textBlock = """
            ssh-keygen -qt ed25519 -a 2 -Z chacha20-poly1305@openssh.com -N secret -f odd ! encrypted with ChaCha20
            openssl genpkey -algorithm ed25519 -out odd                                   ! Ed25519 key in PKCS#8
            """)
    void aKeyThatCannotBeReadIsNotBlamedOnThePassphrase(String making, String cause) {
        ssh.run(making);

        assertThatThrownBy(
                        () -> ssh.open(ssh.bare().key(ssh.home.resolve("odd")).passphrase(Secret.parse("secret"))))
                .hasMessageContaining(cause);
    }

    @Test
    void theNodesPasswordIsNotOfferedToAJumpHost() throws IOException {
        ssh.start("PasswordAuthentication yes", "PubkeyAuthentication no", "LogLevel VERBOSE");

        ExecResult result =
                ssh.attempt(ssh.bare().password(Secret.parse("for-nodes")).jump("127.0.0.1:" + ssh.port));

        assertThat(result.describe()).contains("the password is only for the nodes");
        assertThat(ssh.log()).doesNotContain("Failed password");
    }

    private void prepare(String setUp, String configuration) throws IOException {
        ssh.env.put("SSH_AUTH_SOCK", ssh.home + "/agent");
        ssh.spawn("ssh-agent", "-D", "-a", ssh.home + "/agent");
        ssh.run(FUNCTIONS + fill(setUp) + "\n[ ! -e host-cert.pub ] || serve HostCertificate " + ssh.home
                + "/host-cert.pub");
        ssh.write(".ssh/config", fill(configuration.replace('|', '\n') + "\n" + USUAL));
        ssh.start(Files.readString(ssh.home.resolve("server")));
    }

    private String attempt() {
        try {
            return ssh.attempt(Cluster.builder().addNodes(Node.named("node")).workDir(ssh.home.toString()))
                    .describe();
        } catch (ConfigException e) {
            return e.getMessage();
        }
    }

    private String fill(String text) {
        return text.replace("DIR", ssh.home.toString()).replace("PORT", Integer.toString(ssh.port));
    }
}
