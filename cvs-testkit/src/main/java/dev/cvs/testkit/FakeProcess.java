package dev.cvs.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import dev.cvs.RunClock;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Silence;
import dev.cvs.cluster.State;
import dev.cvs.internal.shared.LineSplitter;
import dev.cvs.log.LogLine;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;

/** A detached {@link FakeReply} on one node. */
final class FakeProcess {
    final FakeCommand command;

    private final String name;

    private final FakeReply reply;
    private final RunClock clock;
    private final Instant started;
    private final Optional<Duration> notableSilence;
    private Duration end;
    private State ending = State.EXITED;

    FakeProcess(FakeCommand command, String name, FakeReply reply, Command limits, RunClock clock) {
        notableSilence = limits.notableSilence();
        this.command = command;
        this.name = name;
        this.reply = reply;
        this.clock = clock;
        started = clock.now();
        end = reply.length;
        limits.timeout().ifPresent(limit -> endAt(limit, State.TIMED_OUT));
    }

    synchronized boolean isRunning() {
        return age().compareTo(end) < 0;
    }

    synchronized void stop() {
        endAt(age(), State.STOPPED);
    }

    /** A reader with its own position in the log. Each call gives the status with what is new. */
    Supplier<ProcessStatus> newReader() {
        List<LogLine> lines = new ArrayList<>();
        LineSplitter splitter = new LineSplitter(ProcessGroup.logName(command.node(), name), lines::add);
        Deque<FakeReply.Output> unread = new ArrayDeque<>(reply.outputs);
        return () -> {
            synchronized (this) {
                boolean running = isRunning();
                byte[] fresh = take(unread, running ? age() : end);
                lines.clear();
                splitter.accept(fresh, 0, fresh.length);
                if (!running) {
                    splitter.finish();
                }
                return ProcessStatus.builder()
                        .node(command.node())
                        .state(running ? State.RUNNING : ending)
                        .exitCode(
                                !running && ending == State.EXITED
                                        ? OptionalInt.of(reply.exitCode)
                                        : OptionalInt.empty())
                        .output(fresh)
                        .lines(lines)
                        .silences(notableSilence.map(this::silences).orElse(List.of()))
                        .build();
            }
        };
    }

    private List<Silence> silences(Duration notable) {
        List<Silence> silences = new ArrayList<>();
        Duration now = Comparators.min(age(), end);
        Duration since = Duration.ZERO;
        for (FakeReply.Output output :
                Iterables.filter(reply.outputs, written -> written.at().compareTo(now) <= 0)) {
            if (output.at().minus(since).compareTo(notable) >= 0) {
                silences.add(new Silence(since, Optional.of(output.at())));
            }
            since = output.at();
        }
        if (now.minus(since).compareTo(notable) >= 0) {
            silences.add(new Silence(since, isRunning() ? Optional.empty() : Optional.of(end)));
        }
        if (!isRunning()) {
            silences.add(new Silence(end, Optional.empty()));
        }
        return silences;
    }

    private static byte[] take(Deque<FakeReply.Output> unread, Duration until) {
        StringBuilder text = new StringBuilder();
        while (!unread.isEmpty() && unread.element().at().compareTo(until) <= 0) {
            text.append(unread.remove().text());
        }
        return text.toString().getBytes(UTF_8);
    }

    private void endAt(Duration time, State state) {
        if (time.compareTo(end) < 0) {
            end = time;
            ending = state;
        }
    }

    private Duration age() {
        return Duration.between(started, clock.now());
    }
}
