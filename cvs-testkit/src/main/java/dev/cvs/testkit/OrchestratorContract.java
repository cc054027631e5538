package dev.cvs.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.google.common.primitives.Bytes;
import dev.cvs.ByteSize;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Completion;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Ranks;
import dev.cvs.cluster.State;
import dev.cvs.log.LogLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What every {@link Orchestrator} must do. Extend it in a back end's tests and implement {@link #open}.
 *
 * <p>Each test names the bash script that it runs and, for an orchestrator that runs nothing, what that script would do.
 */
public abstract class OrchestratorContract {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** For subclasses. */
    protected OrchestratorContract() {}

    /** Opens an orchestrator with at least two nodes. Each test opens its own and closes it. */
    protected abstract Orchestrator open();

    /** Opens one whose first node works and whose last is unreachable, unless the back end cannot have such a node. */
    protected abstract Optional<Orchestrator> openWithUnreachableNode();

    /** Tells an orchestrator that runs nothing what the script does. A real one needs no telling. */
    protected void teach(Orchestrator orchestrator, String script, Function<FakeCommand, FakeReply> reply) {}

    /** Called between polls, to let time pass. */
    protected void betweenPolls(Orchestrator orchestrator) {}

    /** How many processes on the nodes have a command line of exactly {@code sleep SECONDS}. */
    protected long sleepers(Orchestrator orchestrator, String seconds) {
        String count =
                "for f in /proc/[0-9]*/cmdline; do { IFS= read -r -d '' a; IFS= read -r -d '' b; } 2>/dev/null <$f"
                        + " && [ \"$a $b\" = 'sleep " + seconds + "' ] && echo; done; true";
        List<ExecResult> results = orchestrator.host().exec(Command.of(count));
        assertThat(results).allMatch(ExecResult::succeeded);
        return results.stream().mapToLong(result -> result.stdout().length()).sum();
    }

    @Test
    void execKeepsTheExitCodeAndBothStreamsApartInNodeOrder() {
        inJob(job -> {
            List<ExecResult> results = job.exec(command(
                    job,
                    "printf 'a\\tü\\n'; echo oops >&2; exit 7",
                    FakeReply.printing("a\tü\n").printError("oops\n").exit(7)));

            assertThat(results).extracting(ExecResult::node).isEqualTo(Node.names(job.nodes()));
            assertThat(results).allSatisfy(result -> {
                assertThat(result.state()).isEqualTo(State.EXITED);
                assertThat(result.exitCode()).hasValue(7);
                assertThat(result.stdout()).isEqualTo("a\tü\n");
                assertThat(result.stderr()).isEqualTo("oops\n");
            });
        });
    }

    @Test
    void probesAnswerLikeCommandsAndDoNotAffectEachOther() {
        inJob(job -> {
            String first = script(
                    job,
                    "export LEAK=1; cd /; printf 'x\\0y'; echo e >&2; exit 3",
                    asked -> FakeReply.printing("x\0y").printError("e\n").exit(3));
            String second = script(job, "echo \"${LEAK:-clean}\"", asked -> FakeReply.printing("clean\n"));

            assertThat(job.exec(Command.probe(first)))
                    .extracting(ExecResult::stdout, ExecResult::stderr, ExecResult::exitCode)
                    .containsOnly(tuple("x\0y", "e\n", OptionalInt.of(3)));
            assertThat(job.exec(Command.probe(second)))
                    .extracting(ExecResult::stdout, ExecResult::stderr)
                    .containsOnly(tuple("clean\n", ""));
        });
    }

    @Test
    void execEachRunsOnlyOnTheNamedNodes() {
        inJob(job -> {
            Command command = command(job, "echo two", FakeReply.printing("two\n"));

            assertThat(job.execEach(Map.of(name(job, 1), command)))
                    .extracting(ExecResult::node, ExecResult::stdout)
                    .containsExactly(tuple(name(job, 1), "two\n"));
            assertThatThrownBy(() -> job.execEach(Map.of("stranger", command)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("stranger");
        });
    }

    @Test
    void inputAndVariablesArriveUnchanged() {
        inJob(job -> {
            String awkward = "it's \"$HOME\" `id` \\ \n; * ü";
            String input = awkward.repeat(30_000);
            String script = script(
                    job,
                    "printf %s \"$VALUE\"; cat",
                    asked -> FakeReply.printing(asked.env().get("VALUE") + asked.stdin()));

            assertThat(job.exec(Command.builder()
                            .script(script)
                            .putEnv("VALUE", awkward)
                            .stdin(input)
                            .build()))
                    .allMatch(result -> result.stdout().equals(awkward + input));
        });
    }

    @Test
    void aScriptMayBeLongerThanAnyCommandLine() {
        inJob(job -> {
            Command command = command(
                    job, ("# " + "x".repeat(98) + "\n").repeat(11_000) + "echo end", FakeReply.printing("end\n"));

            assertThat(job.exec(command)).extracting(ExecResult::stdout).containsOnly("end\n");
        });
    }

    @Test
    void outputPastTheLimitIsReportedAndIsNoSuccess() {
        inJob(job -> {
            Command command = command(job, "printf %5000s ''", FakeReply.printing(" ".repeat(5000)));

            assertThat(job.exec(Command.builder()
                            .from(command)
                            .outputLimit(new ByteSize(100))
                            .build()))
                    .allSatisfy(result -> {
                        assertThat(result.stdout()).hasSize(100);
                        assertThat(result.problem().orElse("")).contains("cut");
                        assertThat(result.succeeded()).isFalse();
                    });
        });
    }

    @Test
    void aJobKnowsItsNodesInTheOrderOfItsView() {
        try (Orchestrator cluster = open()) {
            String head = name(cluster, 1);
            String other = name(cluster, 0);
            String id = newId();
            List<String> variables =
                    List.of("CVS_JOB_ID", "CVS_NODE", "CVS_NODE_RANK", "CVS_NODES", "CVS_HEAD", "MINE");
            String script = script(
                    cluster,
                    "echo $" + String.join(" $", variables),
                    asked -> FakeReply.printing(
                            variables.stream().map(asked.env()::get).collect(joining(" ", "", "\n"))));

            Orchestrator job = cluster.on(List.of(head, other)).forJob(id, Map.of("MINE", "m"));

            String shared = " " + head + "," + other + " " + head + " m\n";
            assertThat(job.exec(Command.of(script)))
                    .extracting(ExecResult::stdout)
                    .containsExactly(id + " " + head + " 0" + shared, id + " " + other + " 1" + shared);
            assertThat(job.on(List.of(other)).exec(Command.of(script)))
                    .extracting(ExecResult::stdout)
                    .containsExactly(id + " " + other + " 1" + shared);
        }
    }

    @Test
    void aTimeoutEndsTheWholeTreeAndSparesTheOtherNodes() {
        inJob(job -> {
            String seconds = uniqueSeconds();
            Command hanging = command(
                    job,
                    "echo begun; " + sleepingTree(seconds),
                    FakeReply.printing("begun\n").hang());
            Command quick = command(job, "true", FakeReply.ok());
            job.exec(quick);

            List<ExecResult> results =
                    job.execEach(Map.of(name(job, 0), hanging.withTimeout(Duration.ofSeconds(3)), name(job, 1), quick));

            assertThat(results)
                    .extracting(ExecResult::state, ExecResult::stdout)
                    .containsExactly(tuple(State.TIMED_OUT, "begun\n"), tuple(State.EXITED, ""));
            assertThat(sleepers(job, seconds)).isZero();
        });
    }

    @Test
    void aDetachedProcessDeliversEachByteOnceAndThenItsExitCode() {
        inJob(job -> {
            Command command = command(
                    job,
                    "printf 'one\\ntw'; sleep 0.5; printf 'o\\nthree' >&2; exit 5",
                    FakeReply.printing("one\ntw")
                            .pause(Duration.ofMillis(500))
                            .printError("o\nthree")
                            .exit(5));
            ProcessGroup group = job.start(ProcessGroup.MAIN, command);

            assertThat(followToEnd(job, group)).hasSameSizeAs(job.nodes()).allSatisfy(status -> {
                assertThat(status.exitCode()).hasValue(5);
                assertThat(status.output()).asString(UTF_8).isEqualTo("one\ntwo\nthree");
                String log = status.node() + ".log";
                assertThat(status.lines())
                        .containsExactly(
                                new LogLine(log, 1, "one"), new LogLine(log, 2, "two"), new LogLine(log, 3, "three"));
            });
            group.stop();
            assertThat(group.poll())
                    .allMatch(status ->
                            status.output().length == 0 && status.exitCode().equals(OptionalInt.of(5)));
        });
    }

    @Test
    void startingANameAgainAttaches() {
        inJob(job -> {
            followToEnd(job, job.start("once", command(job, "echo first", FakeReply.printing("first\n"))));

            List<ProcessStatus> again =
                    followToEnd(job, job.start("once", command(job, "echo second", FakeReply.printing("second\n"))));

            assertThat(again)
                    .extracting(status -> new String(status.output(), UTF_8))
                    .containsOnly("first\n");
        });
    }

    @Test
    void stopEndsDescendantsThatLeftTheGroupAndNoOtherProcess() {
        inJob(job -> {
            String doomed = uniqueSeconds();
            String spared = uniqueSeconds();
            ProcessGroup group = startSleeping(job, "doomed", doomed);
            startSleeping(job, "spared", spared);

            group.stop();

            assertThat(followToEnd(job, group)).extracting(ProcessStatus::state).containsOnly(State.STOPPED);
            assertThat(sleepers(job, doomed)).isZero();
            assertThat(sleepers(job, spared)).isPositive();
        });
    }

    @Test
    void aDetachedProcessEndsByItselfAtItsTimeout() {
        inJob(job -> {
            String seconds = uniqueSeconds();
            Command command =
                    command(job, sleepingTree(seconds), FakeReply.ok().hang()).withTimeout(Duration.ofSeconds(2));

            assertThat(followToEnd(job, job.start("late", command)))
                    .extracting(ProcessStatus::state)
                    .containsOnly(State.TIMED_OUT);
            assertThat(sleepers(job, seconds)).isZero();
        });
    }

    @Test
    void cleanUpEndsThisJobAndNoOther() {
        try (Orchestrator cluster = open()) {
            String id = newId();
            String ours = uniqueSeconds();
            String theirs = uniqueSeconds();
            Orchestrator job = cluster.forJob(id, Map.of());
            startSleeping(job, "ours", ours);
            startSleeping(cluster.forJob(id + "2", Map.of()), "theirs", theirs);

            assertThat(job.cleanUp()).isNotEmpty().allMatch(ExecResult::succeeded);

            assertThat(sleepers(cluster, ours)).isZero();
            assertThat(sleepers(cluster, theirs)).isPositive();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 600_000, 50_000_000})
    void aFileOfAnySizeReachesEveryNodeIntact(int size, @TempDir Path folder) throws IOException {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);
        Path source = Files.write(folder.resolve("payload"), content);
        inJob(job -> {
            assertThat(job.upload(source, "new folder/it's $here"))
                    .hasSameSizeAs(job.nodes())
                    .allMatch(ExecResult::succeeded);
            assertThat(job.download("new folder/it's $here", folder)).allMatch(ExecResult::succeeded);

            assertThat(job.nodes())
                    .allSatisfy(node -> assertThat(
                                    Files.mismatch(folder.resolve(node.name()).resolve("it's $here"), source))
                            .isEqualTo(-1));
        });
    }

    @Test
    void aFolderTravelsWithItsTree(@TempDir Path folder) throws IOException {
        Path source = folder.resolve("tree");
        Files.createDirectories(source.resolve("deep er"));
        Files.writeString(source.resolve("deep er/b"), "b");
        Path single = Files.writeString(folder.resolve("a"), "a");
        inJob(job -> {
            assertThat(job.upload(source, "into/")).allMatch(ExecResult::succeeded);
            assertThat(job.upload(single, "into/tree")).allMatch(ExecResult::succeeded);
            assertThat(job.download("into/tree", folder.resolve("back"))).allMatch(ExecResult::succeeded);

            assertThat(job.nodes()).allSatisfy(node -> {
                Path copy = folder.resolve("back").resolve(node.name()).resolve("tree");
                assertThat(copy.toFile().list()).containsExactlyInAnyOrder("a", "deep er");
                assertThat(copy.resolve("deep er/b")).hasContent("b");
            });
        });
    }

    @Test
    void aMissingFileIsAValueOnTheNodeAndAnErrorOnTheRunner(@TempDir Path folder) {
        inJob(job -> {
            assertThat(job.download("absent", folder))
                    .extracting(ExecResult::state)
                    .containsOnly(State.BROKEN);
            assertThat(folder).isEmptyDirectory();
            assertThatThrownBy(() -> job.upload(folder.resolve("absent"), "x"))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining("absent");
        });
    }

    @Test
    void anUnreachableNodeIsAValueAndTheOthersGoOn(@TempDir Path folder) throws IOException {
        Optional<Orchestrator> opened = openWithUnreachableNode();
        // Not an assumption: a skipped test means a missing tier to a strict build.
        if (opened.isEmpty()) {
            return;
        }
        try (Orchestrator cluster = opened.get()) {
            Orchestrator job = cluster.on(List.of(
                            name(cluster, 0), name(cluster, cluster.nodes().size() - 1)))
                    .forJob(newId(), Map.of());
            Command command = command(job, "true", FakeReply.ok());

            for (List<? extends Completion> answers : List.of(
                    job.exec(command),
                    followToEnd(job, job.start("both", command)),
                    job.upload(Files.writeString(folder.resolve("f"), "f"), "f"))) {
                assertThat(answers).extracting(Completion::state).containsExactly(State.EXITED, State.UNREACHABLE);
                assertThat(answers.get(1).problem()).isPresent();
            }
            assertThat(job.startRanks("ranks", Ranks.of(1, command)).poll())
                    .extracting(ProcessStatus::node, ProcessStatus::state)
                    .containsExactly(tuple(name(job, 1), State.UNREACHABLE));
        }
    }

    /** Polls until every process has ended, and returns each one's last status with all its output. */
    protected final List<ProcessStatus> followToEnd(Orchestrator orchestrator, ProcessGroup group) {
        Map<String, ProcessStatus> whole = new LinkedHashMap<>();
        pollUntil(orchestrator, () -> {
            for (ProcessStatus status : group.poll()) {
                whole.merge(
                        status.node(),
                        status,
                        (before, now) -> ProcessStatus.builder()
                                .from(now)
                                .output(Bytes.concat(before.output(), now.output()))
                                .lines(before.lines())
                                .addAllLines(now.lines())
                                .build());
            }
            return whole.values().stream().allMatch(ProcessStatus::ended);
        });
        return List.copyOf(whole.values());
    }

    private ProcessGroup startSleeping(Orchestrator job, String name, String seconds) {
        ProcessGroup group = job.start(
                name, command(job, sleepingTree(seconds), FakeReply.ok().hang()));
        pollUntil(job, () -> sleepers(job, seconds) >= job.nodes().size());
        return group;
    }

    private void pollUntil(Orchestrator orchestrator, Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(30))
                .until(() -> {
                    betweenPolls(orchestrator);
                    return condition.call();
                });
    }

    /** One child leaves the session and is orphaned, one drops its environment, and one stays. */
    private static String sleepingTree(String seconds) {
        return "(setsid sleep %s >/dev/null 2>&1 &); env -i sleep %s & sleep %s".formatted(seconds, seconds, seconds);
    }

    private void inJob(Consumer<Orchestrator> test) {
        try (Orchestrator cluster = open()) {
            assertThat(cluster.nodes()).hasSizeGreaterThan(1);
            test.accept(cluster.forJob(newId(), Map.of()));
        }
    }

    private Command command(Orchestrator orchestrator, String script, FakeReply reply) {
        return Command.of(script(orchestrator, script, asked -> reply));
    }

    private String script(Orchestrator orchestrator, String script, Function<FakeCommand, FakeReply> reply) {
        teach(orchestrator, script, reply);
        return script;
    }

    private static String name(Orchestrator orchestrator, int index) {
        return orchestrator.nodes().get(index).name();
    }

    private static String newId() {
        return "contract-" + UUID.randomUUID();
    }

    private static String uniqueSeconds() {
        return "300." + ThreadLocalRandom.current().nextInt(100_000_000, 1_000_000_000);
    }
}
