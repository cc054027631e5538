package dev.cvs.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableSet;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.CancelledException;
import dev.cvs.cluster.Command;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** What all views of one {@link FakeOrchestrator} share. */
final class FakeCluster {
    static final String CUT_OFF = "the fake node is cut off";
    static final String CLOSED = "the orchestrator is closed";

    private record Rule(Predicate<FakeCommand> condition, Function<FakeCommand, FakeReply> reply) {}

    private record Place(String job, String node) {}

    final VirtualClock clock = new VirtualClock();
    final FakeFiles files = new FakeFiles();
    final List<FakeCommand> commands = Collections.synchronizedList(new ArrayList<>());
    final Map<String, Instant> cutOffAt = new ConcurrentHashMap<>();

    final Map<String, FakeJob> jobs = new ConcurrentHashMap<>();

    volatile boolean closed;

    /** Changes every scripted reply. */
    volatile UnaryOperator<FakeReply> spoiler = UnaryOperator.identity();

    /** Whether uploads and downloads fail. */
    volatile boolean diskFull;

    volatile boolean logsDamaged;

    /** Hears of each step before it is taken. */
    volatile Consumer<FakeStep> beforeStep = next -> {};

    /** The numbers, from 0, of the steps in which a command had something to print. */
    final Set<Integer> printingSteps = ConcurrentHashMap.newKeySet();

    private final AtomicInteger step = new AtomicInteger(-1);
    private final Deque<Rule> rules = new ConcurrentLinkedDeque<>();
    private final Map<Place, Map<String, FakeProcess>> processes = new ConcurrentHashMap<>();

    FakeCluster() {
        // The engine's own question, when it resumes or stops a run, of whether a node answers.
        addRule(command -> command.script().equals(":"), command -> FakeReply.ok());
    }

    void addRule(Predicate<FakeCommand> condition, Function<FakeCommand, FakeReply> reply) {
        rules.addFirst(new Rule(condition, reply));
    }

    @CanIgnoreReturnValue
    FakeStep begin(FakeStep.Kind kind, List<String> nodes) {
        int number = step.incrementAndGet();
        return announce(new FakeStep(number, kind, ImmutableSet.copyOf(nodes), number));
    }

    void beginPoll(FakeStep start) {
        announce(new FakeStep(step.incrementAndGet(), FakeStep.Kind.POLL, start.nodes(), start.number()));
    }

    boolean isCutOff(String node) {
        return !cutOffAt.getOrDefault(node, Instant.MAX).isAfter(clock.now());
    }

    /** Records the command and acts out the files that it writes. */
    FakeReply replyTo(FakeCommand command, FakeScope scope) {
        commands.add(command);
        FakeReply reply = rules.stream()
                .filter(rule -> rule.condition().test(command))
                .findFirst()
                .orElseThrow(() -> new AssertionError(
                        "No reply is scripted for this command on " + command.node() + ":\n" + command.script()
                                + (command.stdin().isEmpty() ? "" : "\nIts input is:\n" + command.stdin())
                                + "\nScript it with reply(), or the whole job with job()."))
                .reply()
                .andThen(spoiler)
                .apply(command);
        if (!reply.outputs.isEmpty()) {
            printingSteps.add(step.get());
        }
        reply.files.forEach(
                (path, content) -> files.write(command.node(), scope.resolve(path), content.getBytes(UTF_8)));
        return reply;
    }

    /** Starts the process unless the job already has one of that name on the node. */
    FakeProcess start(FakeScope scope, String node, String name, Command command) {
        FakeCommand asked = scope.asked(node, command);
        return processes
                .computeIfAbsent(new Place(scope.jobId(), node), place -> new ConcurrentHashMap<>())
                .computeIfAbsent(name, id -> new FakeProcess(asked, name, replyTo(asked, scope), command, clock));
    }

    void endJob(String job, String node) {
        Optional.ofNullable(processes.remove(new Place(job, node)))
                .ifPresent(own -> own.values().forEach(FakeProcess::stop));
    }

    List<FakeProcess> running() {
        return processes.values().stream()
                .flatMap(own -> own.values().stream())
                .filter(FakeProcess::isRunning)
                .toList();
    }

    @CanIgnoreReturnValue
    private FakeStep announce(FakeStep next) {
        beforeStep.accept(next);
        if (Thread.interrupted()) {
            throw CancelledException.after(new InterruptedException());
        }
        return next;
    }
}
