package dev.cvs.ssh.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.State;
import dev.cvs.testkit.OrchestratorContract;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract, and what only the real server shows of channels and dead peers. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class OpenSshSessionTest extends OrchestratorContract {
    private OpenSsh ssh;

    @BeforeEach
    void makeKeys(@TempDir Path home) {
        ssh = new OpenSsh(home);
    }

    @AfterEach
    void stopServer() {
        ssh.close();
    }

    @Override
    protected Orchestrator open() {
        return ssh.startAt(2, "").open(ssh.cluster().addNodes(EmbeddedServer.node("b", 2)));
    }

    @Override
    protected Optional<Orchestrator> openWithUnreachableNode() {
        return Optional.of(ssh.start()
                .open(ssh.cluster()
                        .addNodes(Node.builder()
                                .from(EmbeddedServer.node("dead"))
                                .port(EmbeddedServer.closedPort())
                                .build())));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void bothStreamsCanExceedTheWindowAndDeathBySignalHasACode(boolean probe) {
        try (Orchestrator cluster = ssh.start().open(ssh.cluster())) {
            ExecResult result = cluster.exec(Command.builder()
                            .script("head -c 25M /dev/zero >&2; head -c 25M /dev/zero; kill -KILL $BASHPID")
                            .probe(probe)
                            .build())
                    .get(0);

            assertThat(List.of(
                            result.stdout().length(),
                            result.stderr().length(),
                            result.exitCode().orElse(0)))
                    .containsExactly(25 << 20, 25 << 20, 137);
        }
    }

    @Test
    void everyExitCodeArrivesAndUnreadInputDoesNoHarm() {
        try (Orchestrator cluster = ssh.start().open(ssh.cluster())) {
            for (int code = 0; code < 100; code++) {
                assertThat(cluster.exec(Command.of("exit " + code).withStdin(code % 25 == 0 ? "x".repeat(5 << 20) : ""))
                                .get(0)
                                .exitCode())
                        .hasValue(code);
            }
        }
    }

    @Test
    void whatLoginScriptsPrintIsNotTheCommandsOutput() {
        ssh.write(".bashrc", "echo Welcome\n");
        try (Orchestrator cluster = ssh.start().open(ssh.cluster())) {
            assertThat(ssh.run("ssh -F /dev/null -o UserKnownHostsFile=.ssh/known_hosts -i key -p " + ssh.port
                            + " 127.0.0.1 true"))
                    .isEqualTo("Welcome\n");
            for (Orchestrator view : List.of(cluster, cluster.forJob("job", Map.of()))) {
                assertThat(List.of(Command.of("echo x"), Command.probe("echo x"), Command.of("echo x")))
                        .isNotEmpty()
                        .allMatch(command -> view.exec(command).get(0).stdout().equals("x\n"));
                assertThat(followToEnd(view, view.start("p", Command.of("echo x")))
                                .get(0)
                                .output())
                        .asString(UTF_8)
                        .isEqualTo("x\n");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "set -eu", "echo() { printf wrong; }"})
    void everyCommandGetsAPlainBashWhateverLoginScriptsSet(String bashrc) {
        ssh.write(".bashrc", bashrc + "\n");
        try (Orchestrator cluster = ssh.start().open(ssh.cluster())) {
            for (int round = 0; round < 3; round++) {
                assertThat(cluster.exec(Command.of("false; echo x$UNSET"))
                                .get(0)
                                .stdout())
                        .isEqualTo("x\n");
            }
        }
    }

    @Test
    void aBackgroundJobsLateOutputStaysWithItsCommand() {
        try (Orchestrator cluster = ssh.start().open(ssh.cluster())) {
            assertThat(cluster.exec(Command.of("(sleep 0.3; echo late) &"))
                            .get(0)
                            .stdout())
                    .isEqualTo("late\n");
        }
    }

    @Test
    void theProbeShellOutlivesOrReplacesItselfAfterABadProbe() {
        try (Orchestrator cluster = ssh.start().open(ssh.cluster())) {
            for (String script : List.of("if", "kill 0", "kill -KILL $$", "exec >&- 2>&-", "sleep 304.5")) {
                cluster.exec(Command.probe(script).withTimeout(Duration.ofSeconds(1)));

                assertThat(cluster.exec(Command.probe("echo fine")).get(0))
                        .as(script)
                        .extracting(ExecResult::stdout, ExecResult::stderr)
                        .containsExactly("fine\n", "");
            }
            assertThat(sleepers(cluster, "304.5")).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 10})
    void manyCallersShareWhateverSessionsTheServerAllows(int maxSessions) {
        ExecutorService callers = Executors.newFixedThreadPool(12);
        try (Orchestrator cluster = ssh.start("MaxSessions " + maxSessions).open(ssh.cluster())) {
            List<CompletableFuture<ExecResult>> calls = IntStream.range(0, 120)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> cluster.exec(Command.builder()
                                            .script("echo " + i)
                                            .probe(i % 3 == 0)
                                            .build())
                                    .get(0),
                            callers))
                    .toList();

            IntStream.range(0, 120)
                    .forEach(i -> assertThat(calls.get(i).join().stdout())
                            .as("%s", calls.get(i).join())
                            .isEqualTo(i + "\n"));
        } finally {
            callers.shutdownNow();
        }
    }

    @Test
    void aHungCommandIsEndedEvenIfItHoldsTheOnlySession() {
        try (Orchestrator cluster = ssh.start("MaxSessions 1").open(ssh.cluster())) {
            assertThat(cluster.exec(Command.of("sleep 305.5").withTimeout(Duration.ofSeconds(1)))
                            .get(0)
                            .state())
                    .isEqualTo(State.TIMED_OUT);
            assertThat(sleepers(cluster, "305.5")).isZero();
        }
    }

    @Test
    void loginsThatMaxStartupsDropsAreTriedAgain() throws IOException {
        List<Node> nodes = IntStream.rangeClosed(1, 16)
                .mapToObj(i -> EmbeddedServer.node("n" + i, i))
                .toList();
        try (Orchestrator cluster = ssh.startAt(16, "MaxStartups 3")
                .open(ssh.cluster().nodes(nodes).connectTimeout(Duration.ofSeconds(60)))) {
            assertThat(cluster.exec(Command.of("true"))).isNotEmpty().allMatch(ExecResult::succeeded);
            assertThat(ssh.log()).contains("MaxStartups");
            assertThat(ssh.logins()).isEqualTo(16);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 40 << 20})
    void aFrozenServerIsNoticedAlsoWhenAWriteIsStuckAndTheConnectionComesBack(int inputBytes) {
        try (Orchestrator cluster = ssh.start().open(ssh.cluster().connectTimeout(Duration.ofSeconds(3)))) {
            // The script freezes the sshd that serves it.
            ExecResult result = cluster.exec(
                            Command.of("kill -STOP $PPID; cat >/dev/null").withStdin("x".repeat(inputBytes)))
                    .get(0);

            assertThat(result.describe()).isEqualTo("unreachable: the connection was lost: no answer for 3s");
            assertThat(cluster.exec(Command.of("true"))).isNotEmpty().allMatch(ExecResult::succeeded);
        }
    }

    @Test
    void aQuietCommandIsNotTakenForADeadPeerAndAnIdleConnectionThatDiedIsReplaced() throws IOException {
        try (Orchestrator cluster = ssh.start().open(ssh.cluster().connectTimeout(Duration.ofSeconds(2)))) {
            assertThat(cluster.exec(Command.of("sleep 4"))).isNotEmpty().allMatch(ExecResult::succeeded);
            ssh.sessions().forEach(ProcessHandle::destroyForcibly);

            assertThat(cluster.exec(Command.of("true"))).isNotEmpty().allMatch(ExecResult::succeeded);
            assertThat(ssh.logins()).isEqualTo(2);
        }
    }

    @Test
    void anAccountThatCannotRunCommandsIsBrokenNotFailed() {
        assertThat(ssh.start("ForceCommand /bin/true").attempt(ssh.cluster()).describe())
                .isEqualTo("could not be run: the login shell exited with 0 instead of running bash");
    }
}
