package dev.cvs.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.cvs.CancelledException;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Completion;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.log.LogLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Execution(ExecutionMode.CONCURRENT)
class LocalOrchestratorTest extends OrchestratorContract {
    @TempDir
    Path workDir;

    @Override
    protected Orchestrator open() {
        return openIn(workDir.resolve("it's a $dir").toString());
    }

    @Override
    protected Optional<Orchestrator> openWithUnreachableNode() {
        return Optional.empty();
    }

    @Test
    void eachNodeHasAFreshPrivateWorkFolderThatIsRemovedAfterwards() throws IOException {
        try (Orchestrator cluster = openIn(workDir.toString())) {
            List<ExecResult> results =
                    cluster.forJob("job", Map.of()).exec(Command.of("ls -A; touch mine; stat -c %a ../../..; pwd"));

            assertThat(results)
                    .extracting(ExecResult::stdout)
                    .doesNotHaveDuplicates()
                    .isNotEmpty()
                    .allMatch(output -> output.startsWith("700\n" + workDir));
        }
        try (Stream<Path> left = Files.walk(workDir)) {
            assertThat(left).hasSize(2);
        }
    }

    @Test
    void aWorkFolderThatCannotBeMadeIsNotTheCommandsFailure() {
        try (Orchestrator cluster = openIn("/dev/null/work")) {
            Orchestrator job = cluster.forJob("job", Map.of());

            for (Completion answer : List.of(
                    job.exec(Command.of("true")).get(0),
                    job.start("p", Command.of("true")).poll().get(0))) {
                assertThat(answer.state()).isEqualTo(State.BROKEN);
                assertThat(answer.describe()).contains("/dev/null");
            }
        }
    }

    @Test
    void aLogLargerThanOneChunkArrivesWholeBeforeTheProcessReadsAsEnded() {
        try (Orchestrator cluster = open()) {
            ProcessStatus status = followToEnd(
                            cluster,
                            cluster.startEach(
                                    "big",
                                    Map.of("a", Command.of("yes \"$(printf %0999d 0)\" | head -n 9000; echo end"))))
                    .get(0);

            assertThat(status.output()).hasSize(9_000_004);
            assertThat(status.lines().get(9000)).isEqualTo(new LogLine("a.big.log", 9001, "end"));
        }
    }

    @Test
    void aProcessThatKillsItsGroupKeepsItsExitCodeAndOneWhoseSupervisorDiesIsNoSuccess() {
        try (Orchestrator cluster = open()) {
            Map<String, Command> commands =
                    Map.of("a", Command.of("kill -KILL 0"), "b", Command.of("sleep 0.5; kill -KILL $PPID"));

            assertThat(followToEnd(cluster, cluster.startEach("p", commands)))
                    .extracting(ProcessStatus::state, ProcessStatus::exitCode)
                    .containsExactly(
                            tuple(State.EXITED, OptionalInt.of(137)), tuple(State.BROKEN, OptionalInt.empty()));
        }
    }

    @Test
    void aProcessThatIgnoresSigtermIsKilled() {
        try (Orchestrator cluster = open()) {
            Orchestrator job = cluster.forJob("stubborn-" + UUID.randomUUID(), Map.of());
            job.exec(Command.of("(trap '' TERM; exec setsid sleep 301.5) >/dev/null 2>&1 &"));
            await().until(() -> sleepers(cluster, "301.5") > 0);

            assertThat(job.cleanUp()).isNotEmpty().allMatch(ExecResult::succeeded);
            assertThat(sleepers(cluster, "301.5")).isZero();
        }
    }

    @Test
    void aRecycledProcessIdIsNotSignalled() throws IOException {
        Process stranger = new ProcessBuilder("setsid", "sleep", "302.5").start();
        try (Orchestrator cluster = open()) {
            Orchestrator job = cluster.forJob("recycled", Map.of());
            assertThat(job.exec(
                            Command.of("mkdir -p ../proc/old && echo " + stranger.pid() + ":1 0:0 >../proc/old/pid")))
                    .isNotEmpty()
                    .allMatch(ExecResult::succeeded);

            job.cleanUp();

            assertThat(sleepers(cluster, "302.5")).isPositive();
        } finally {
            stranger.destroy();
        }
    }

    @Test
    void anInterruptedCommandIsEnded() throws InterruptedException {
        try (Orchestrator cluster = open()) {
            AtomicReference<Throwable> thrown = new AtomicReference<>();
            Thread caller = new Thread(() -> thrown.set(
                    catchThrowableOfType(CancelledException.class, () -> cluster.exec(Command.of("sleep 303.5")))));
            caller.start();
            await().until(() -> sleepers(cluster, "303.5") > 0);

            caller.interrupt();
            caller.join();

            assertThat(thrown.get()).isNotNull();
            assertThat(sleepers(cluster, "303.5")).isZero();
        }
    }

    @Test
    void whatAJobsCommandPrintsIsMaskedAndWhatAnyOtherPrintsIsNot() {
        Command telling = Command.builder()
                .script("echo \"$A_TOKEN $DB_PASSWORD_2 $TOKEN_PATH\"; echo \"ü $A_TOKEN\" >&2")
                .env(Map.of("A_TOKEN", "12345678", "DB_PASSWORD_2", "abcdefgh", "TOKEN_PATH", "/etc/token"))
                .build();
        try (Orchestrator cluster = open()) {
            assertThat(cluster.forJob("masked", Map.of()).exec(telling))
                    .extracting(ExecResult::stdout, ExecResult::stderr)
                    .containsOnly(tuple("******** ******** /etc/token\n", "ü ********\n"));
            assertThat(cluster.exec(telling).get(0).stdout()).startsWith("12345678");
        }
    }

    @Test
    void neitherScriptsNorVariablesShowInAProcessList() {
        try (Orchestrator cluster = open()) {
            Orchestrator job = cluster.forJob("secret", Map.of("TOKEN", "planted-value"));
            Command listing = Command.of(
                    ": planted-script; cat /proc/[0-9]*/cmdline ../proc/*/* 2>/dev/null; echo \"${#TOKEN}\"");

            assertThat(job.exec(listing).get(0).stdout())
                    .contains("bash")
                    .doesNotContain("planted-")
                    .endsWith("13\n");
            assertThat(followToEnd(job, job.start("p", listing)).get(0).output())
                    .asString(UTF_8)
                    .contains("bash")
                    .doesNotContain("planted-");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "exit 3,3",
        "cd /nowhere,1",
        "time exit 4,4",
        "ls /nowhere,2",
        "no-such-program x,127",
        "a=1,0",
        "test a = b,1"
    })
    void aLoneCommandEndsAsItWouldUnderBash(String script, int code) {
        try (Orchestrator cluster = open()) {
            assertThat(cluster.exec(Command.of(script)).get(0).exitCode()).hasValue(code);
        }
    }

    @Test
    void anUploadKeepsItsPermissions() throws IOException {
        Path script = Files.writeString(workDir.resolve("script"), "#!/bin/sh\necho ran\n");
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwxr-x---"));
        try (Orchestrator cluster = open()) {
            Orchestrator job = cluster.forJob("job", Map.of());
            job.upload(script, ".");

            assertThat(job.exec(Command.of("ls -A; stat -c %a script")))
                    .extracting(ExecResult::stdout)
                    .containsOnly("script\n750\n");
        }
    }

    private static Orchestrator openIn(String workDir) {
        return Orchestrator.open(Cluster.builder()
                .orchestrator("local")
                .nodes(Node.list("a,b"))
                .workDir(workDir)
                .build());
    }
}
