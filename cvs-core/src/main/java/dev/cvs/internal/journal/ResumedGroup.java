package dev.cvs.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.internal.shared.LineSplitter;
import dev.cvs.log.LogLine;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Processes that an earlier runner started. Their output comes from the saved logs first, and then from the nodes. */
final class ResumedGroup implements ProcessGroup {
    private static final String GONE = "it is gone from its node, with its log; did the node restart?";

    /** Starting a name again attaches. Where the process is gone, this runs in its place, so that nothing starts twice. */
    private static final String ATTACH = "printf %s " + Shell.quote("cvs: " + GONE) + "; exit 127";

    private final Orchestrator view;
    private final String name;
    private final SavedLogs logs;
    private final Function<String, Command> commands;
    private final Map<String, Reader> readers = new LinkedHashMap<>();
    private @Nullable ProcessGroup attached;
    private boolean stopped;

    ResumedGroup(
            Orchestrator view, String name, List<String> nodes, Function<String, Command> commands, SavedLogs logs) {
        this.commands = commands;
        this.view = view;
        this.name = name;
        this.logs = logs;
        nodes.forEach(node -> readers.put(node, new Reader(node)));
    }

    /** A past poll, unless that poll's output was not saved whole. */
    Optional<List<ProcessStatus>> replay(JsonNode changes) {
        Map<ProcessStatus, byte[]> outputs = new LinkedHashMap<>();
        for (JsonNode change : changes) {
            ProcessStatus status = CompletionCodec.readStatus(change);
            // The one status of an MPI program may be that of a node which kept it from starting.
            if (!readers.containsKey(status.node())) {
                readers.clear();
            }
            Reader reader = readers.computeIfAbsent(status.node(), Reader::new);
            Optional<byte[]> output = logs.read(
                    ProcessGroup.logName(status.node(), name),
                    reader.delivered,
                    change.path("bytes").asInt());
            if (output.isEmpty() || !CompletionCodec.isOutputOf(change, output.get())) {
                return Optional.empty();
            }
            outputs.put(status, output.get());
        }
        outputs.forEach(
                (status, output) -> requireNonNull(readers.get(status.node())).take(status, output));
        return Optional.of(statuses());
    }

    void noteStop() {
        stopped = true;
    }

    @Override
    public List<ProcessStatus> poll() {
        // What was replayed comes once more, and reading past it must not look like silence.
        for (boolean behind = readers.values().stream().anyMatch(Reader::running); behind; ) {
            attach().poll()
                    .forEach(
                            status -> requireNonNull(readers.get(status.node())).takeLive(status));
            behind =
                    readers.values().stream().anyMatch(reader -> reader.running() && reader.skipped < reader.delivered);
        }
        return statuses();
    }

    @Override
    public void stop() {
        attach().stop();
    }

    private ProcessGroup attach() {
        if (attached == null) {
            Set<String> nodes = Maps.filterValues(
                            readers,
                            reader -> reader.last.state() != State.UNREACHABLE && reader.last.state() != State.BROKEN)
                    .keySet();
            attached = nodes.isEmpty() ? ProcessGroup.of() : view.startEach(name, Maps.toMap(nodes, this::attaching));
            if (stopped) {
                attached.stop();
            }
        }
        return attached;
    }

    /** This runner has yet to learn the process's secrets. */
    private Command attaching(String node) {
        Command begun = commands.apply(node);
        return Command.builder()
                .script(ATTACH)
                .env(begun.env())
                .secretFiles(begun.secretFiles())
                .build();
    }

    private List<ProcessStatus> statuses() {
        return readers.values().stream().map(Reader::status).toList();
    }

    /** One node's log. */
    private final class Reader {
        private final List<LogLine> lines = new ArrayList<>();
        private final ByteArrayOutputStream fresh = new ByteArrayOutputStream();
        private final LineSplitter splitter;
        private ProcessStatus last;
        private long delivered;
        private long skipped;

        Reader(String node) {
            splitter = new LineSplitter(ProcessGroup.logName(node, name), lines::add);
            last = ProcessStatus.running(node, "");
        }

        boolean running() {
            return !last.ended();
        }

        void takeLive(ProcessStatus status) {
            byte[] output = status.output();
            boolean replaced = skipped == 0 && Arrays.equals(output, ("cvs: " + GONE).getBytes(UTF_8));
            int known = (int) Math.min(output.length, delivered - skipped);
            skipped += output.length;
            ProcessStatus.Builder ending = ProcessStatus.builder().from(status);
            if (replaced || (status.state() == State.EXITED && skipped < delivered)) {
                take(
                        ending.state(State.BROKEN)
                                .exitCode(OptionalInt.empty())
                                .problem(GONE)
                                .build(),
                        new byte[0]);
            } else {
                if (stopped && status.state() == State.EXITED && !status.succeeded()) {
                    ending.state(State.STOPPED).exitCode(OptionalInt.empty());
                }
                take(ending.build(), Arrays.copyOfRange(output, Math.max(0, known), output.length));
            }
        }

        void take(ProcessStatus status, byte[] output) {
            if (running()) {
                last = status;
                delivered += output.length;
                fresh.writeBytes(output);
                splitter.accept(output, 0, output.length);
                if (status.ended()) {
                    splitter.finish();
                }
            }
        }

        ProcessStatus status() {
            ProcessStatus status = ProcessStatus.builder()
                    .from(last)
                    .output(fresh.toByteArray())
                    .lines(lines)
                    .build();
            fresh.reset();
            lines.clear();
            return status;
        }
    }
}
