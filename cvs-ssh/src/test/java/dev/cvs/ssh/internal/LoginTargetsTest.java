package dev.cvs.ssh.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoginTargetsTest {
    static final String CONFIG = """
            # The first value wins.
            Include conf.d/*.conf
            Host gpu* !gpu9
              HostName %h.cluster   # a comment
              User ops
              IdentityFile "~/my keys/%r"
              ProxyJump gate,admin@inner:2200
            Match host *.cluster user ops
              Port=2022
            Host gate
              HostName gate.example
            Host *
              User fallback
              IdentityFile ~/.ssh/common
              StrictHostKeyChecking accept-new
            """;

    @TempDir
    Path home;

    @BeforeEach
    void writeConfig() throws IOException {
        Files.writeString(
                Files.createDirectories(home.resolve(".ssh/conf.d")).resolve("one.conf"),
                "Host gpu2\n  User special\n");
        Files.writeString(home.resolve(".ssh/config"), CONFIG);
    }

    @Test
    void appliesAliasesUsersPortsKeysAndJumpHosts() {
        LoginTarget target = target(Cluster.builder(), "gpu1");

        assertThat(target.user() + "@" + target.address()).isEqualTo("ops@gpu1.cluster:2022");
        assertThat(target.means().identities())
                .containsExactly(home.resolve("my keys/ops"), home.resolve(".ssh/common"));
        assertThat(target.trust().acceptNew()).isTrue();
        LoginTarget inner = target.via().orElseThrow();
        assertThat(inner.user() + "@" + inner.address()).isEqualTo("admin@inner:2200");
        assertThat(inner.via().orElseThrow().address()).isEqualTo("gate.example:22");
    }

    @Test
    void honoursIncludeAndNegation() {
        assertThat(target(Cluster.builder(), "gpu2"))
                .extracting(LoginTarget::user, LoginTarget::port)
                .containsExactly("special", 22);
        assertThat(target(Cluster.builder(), "gpu9"))
                .extracting(LoginTarget::host, LoginTarget::user, LoginTarget::isDirect)
                .containsExactly("gpu9", "fallback", true);
    }

    @Test
    void theClusterFileComesFirst() {
        LoginTarget target = target(
                Cluster.builder()
                        .user("me")
                        .port(1)
                        .key(Path.of("/k"))
                        .jump("none")
                        .hostKeys(Cluster.HostKeys.STRICT),
                "gpu1");

        assertThat(target)
                .extracting(
                        LoginTarget::user,
                        LoginTarget::port,
                        own -> own.means().identities(),
                        LoginTarget::isDirect,
                        own -> own.trust().acceptNew())
                .containsExactly("me", 1, List.of(Path.of("/k")), true, false);
    }

    @Test
    void hostKeysAreStrictUnlessSomethingSaysOtherwise() throws IOException {
        Files.delete(home.resolve(".ssh/config"));

        assertThat(target(Cluster.builder(), "gpu1").trust().acceptNew()).isFalse();
    }

    @Test
    void aJumpHostBehindItselfIsRefused() throws IOException {
        Files.writeString(home.resolve(".ssh/config"), "ProxyJump gate\n");

        assertThatThrownBy(() -> target(Cluster.builder(), "n"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("form a loop");
    }

    private LoginTarget target(Cluster.Builder cluster, String name) {
        return new LoginTargets(
                        cluster.addNodes(Node.named(name)).build(), new LocalAccount("local", home, home, Map.of()))
                .of(Node.named(name));
    }
}
