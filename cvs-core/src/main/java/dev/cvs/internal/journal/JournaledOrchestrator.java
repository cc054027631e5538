package dev.cvs.internal.journal;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Endpoint;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.Ranks;
import dev.cvs.internal.cluster.NodeSelection;
import dev.cvs.internal.cluster.OrchestratorDecorator;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** See {@link Journal#around(Orchestrator, SavedLogs)}. A command is known by a hash, since it may hold a secret. */
record JournaledOrchestrator(Orchestrator delegate, Journal journal, SavedLogs logs) implements OrchestratorDecorator {
    @Override
    public List<ExecResult> exec(Command command) {
        return results("exec", List.of(command.script()), () -> delegate.exec(command));
    }

    @Override
    public List<ExecResult> execEach(Map<String, Command> commands) {
        return results("exec", scripts(commands), () -> delegate.execEach(commands));
    }

    @Override
    public ProcessGroup start(String name, Command command) {
        return group(name, Node.names(nodes()), node -> command, () -> delegate.start(name, command));
    }

    @Override
    public ProcessGroup startEach(String name, Map<String, Command> commands) {
        return group(
                name,
                Node.names(NodeSelection.among(nodes(), commands.keySet())),
                node -> requireNonNull(commands.get(node)),
                () -> delegate.startEach(name, commands));
    }

    @Override
    public ProcessGroup startRanks(String name, Ranks ranks) {
        return group(
                name, List.of(nodes().get(0).name()), node -> ranks.command(), () -> delegate.startRanks(name, ranks));
    }

    @Override
    public Endpoint reach(String node, int port) {
        journal.giveUp();
        return delegate.reach(node, port);
    }

    /** The source is often a temporary file, so its name does not count. */
    @Override
    public List<ExecResult> upload(Path source, String destination) {
        return results("upload", List.of(destination), () -> delegate.upload(source, destination));
    }

    /** The job goes on to read the files, which a journal cannot give back. */
    @Override
    public List<ExecResult> download(String source, Path folder) {
        journal.giveUp();
        return delegate.download(source, folder);
    }

    @Override
    public Orchestrator on(List<String> nodes) {
        return new JournaledOrchestrator(delegate.on(nodes), journal, logs);
    }

    @Override
    public Orchestrator host() {
        return new JournaledOrchestrator(delegate.host(), journal, logs);
    }

    @Override
    public List<ExecResult> cleanUp() {
        return results(
                "clean-up",
                List.of(),
                () -> journal.resumed() ? OrchestratorDecorator.sweep(delegate) : delegate.cleanUp());
    }

    private List<ExecResult> results(String verb, List<String> details, Supplier<List<ExecResult>> live) {
        return journal.answer(question(verb, details), live, CompletionCodec::write, CompletionCodec::readResults);
    }

    private ProcessGroup group(
            String name, List<String> nodes, Function<String, Command> commands, Supplier<ProcessGroup> start) {
        String id = name + " " + hash(nodes.stream());
        return journal.answer(
                "start " + id,
                () -> new RecordedGroup(journal, id, start.get()),
                group -> "",
                past -> new RecordedGroup(journal, id, new ResumedGroup(delegate, name, nodes, commands, logs)));
    }

    private String question(String verb, List<String> details) {
        return verb + " " + hash(Stream.concat(Node.names(nodes()).stream(), details.stream()));
    }

    private static List<String> scripts(Map<String, Command> commands) {
        return new TreeMap<>(commands)
                .entrySet().stream()
                        .flatMap(command ->
                                Stream.of(command.getKey(), command.getValue().script()))
                        .toList();
    }

    private static String hash(Stream<String> parts) {
        Hasher hasher = Hashing.murmur3_32_fixed().newHasher();
        parts.forEach(part -> hasher.putUnencodedChars(part).putInt(part.length()));
        return hasher.hash().toString();
    }
}
