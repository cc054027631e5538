package dev.cvs.internal.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import dev.cvs.CancelledException;
import dev.cvs.Shell;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.internal.RandomTokens;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.TextFiles;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Uploads and downloads. Files are written under another name and renamed, so that each appears whole or not at all. */
final class FileTransfer {

    private static final String LIST = Bundled.script(FileTransfer.class, "list-download.sh");
    private static final Splitter FIELDS = Splitter.on('\0').omitEmptyStrings();

    /** Runs one of our own scripts on each node, in the folder that relative paths refer to. */
    interface ScriptRunner {
        List<ScriptReply> run(List<Node> nodes, Function<Node, String> scripts);
    }

    /** The part of a transfer that the transport does for one node, given what that node's script printed. */
    private interface Copy {
        void run(Node node, List<String> fields) throws IOException;
    }

    private final Dispatcher dispatcher;
    private final List<Node> nodes;
    private final ScriptRunner scripts;
    private final long began = System.nanoTime();

    FileTransfer(Dispatcher dispatcher, List<Node> nodes, ScriptRunner scripts) {
        this.dispatcher = dispatcher;
        this.nodes = nodes;
        this.scripts = scripts;
    }

    List<ExecResult> upload(Path source, String destination) {
        UploadPlan plan = UploadPlan.of(source);
        String stage = Bundled.withArguments(
                NodeScripts.STAGE_UPLOAD,
                Shell.path(destination.isEmpty() ? "./" : destination),
                Shell.quote(plan.name()),
                plan.isFolder() ? "folder" : "file");
        Map<Node, List<String>> staged = new ConcurrentHashMap<>();
        Map<Node, ExecResult> results = new ConcurrentHashMap<>();
        try {
            copy(
                    scripts.run(nodes, node -> stage),
                    "uploading to " + destination,
                    staged,
                    results,
                    (node, fields) -> dispatcher.transport.put(node, plan.files(fields.get(0))));
        } catch (CancelledException e) {
            Thread.interrupted();
            scripts.run(
                    List.copyOf(staged.keySet()),
                    node -> UploadPlan.discard(requireNonNull(staged.get(node)).get(0)));
            Thread.currentThread().interrupt();
            throw e;
        }
        List<Node> waiting = nodes.stream().filter(staged::containsKey).toList();
        List<ScriptReply> commits = scripts.run(waiting, node -> {
            List<String> fields = requireNonNull(staged.get(node));
            return results.containsKey(node)
                    ? UploadPlan.discard(fields.get(0))
                    : plan.commit(fields.get(0), fields.get(1));
        });
        for (int i = 0; i < waiting.size(); i++) {
            results.putIfAbsent(waiting.get(i), commits.get(i).asHousekeeping("uploading to " + destination));
        }
        return inOrder(results);
    }

    List<ExecResult> download(String source, Path folder) {
        Map<Node, ExecResult> results = new HashMap<>();
        copy(
                scripts.run(nodes, node -> Bundled.withArguments(LIST, Shell.path(source))),
                "downloading " + source,
                new HashMap<>(),
                results,
                (node, fields) ->
                        fetch(node, fields.get(0), fields.subList(1, fields.size()), folder.resolve(node.name())));
        return inOrder(results);
    }

    /** Copies for each node whose script succeeded, noting what it printed; the others, and failed copies, get a result. */
    private void copy(
            List<ScriptReply> replies,
            String what,
            Map<Node, List<String>> printed,
            Map<Node, ExecResult> failures,
            Copy copy) {
        Map<Node, Future<?>> copies = new LinkedHashMap<>();
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            ExecResult result = replies.get(i).asHousekeeping(what);
            if (result.succeeded()) {
                List<String> fields = FIELDS.splitToList(result.stdout());
                printed.put(node, fields);
                copies.put(node, dispatcher.workers.transfer(() -> {
                    copy.run(node, fields);
                    return node;
                }));
            } else {
                failures.put(node, result);
            }
        }
        copies.forEach((node, future) -> {
            try {
                future.get();
            } catch (ExecutionException e) {
                failures.put(node, failure(node, what, requireNonNullElse(e.getCause(), e)));
            } catch (InterruptedException e) {
                copies.values().forEach(other -> other.cancel(true));
                throw CancelledException.after(e);
            }
        });
    }

    private static ExecResult failure(Node node, String what, Throwable cause) {
        if (cause instanceof FileSystemException refused) {
            return ExecResult.broken(node.name(), what + ": " + refused.getFile() + ": " + TextFiles.reason(refused));
        }
        return cause instanceof IOException lost
                ? ExecResult.unreachable(node.name(), what + ": " + TextFiles.reason(lost))
                : ExecResult.broken(node.name(), what + ": " + cause);
    }

    /** Entries are relative to the parent, and those of folders end with a slash. */
    private void fetch(Node node, String parent, List<String> entries, Path folder) throws IOException {
        Path base = folder.toAbsolutePath().normalize();
        Map<String, Path> partials = new LinkedHashMap<>();
        Map<Path, Path> targets = new LinkedHashMap<>();
        try {
            for (String entry : entries) {
                Path target = base.resolve(entry).normalize();
                if (!target.startsWith(base) || target.equals(base)) {
                    throw new FileSystemException(entry, null, "the node named a path outside the download folder");
                }
                Files.createDirectories(entry.endsWith("/") ? target : requireNonNull(target.getParent()));
                if (!entry.endsWith("/")) {
                    Path partial = target.resolveSibling(".cvs-download." + RandomTokens.next());
                    partials.put(parent + "/" + entry, partial);
                    targets.put(partial, target);
                }
            }
            dispatcher.transport.get(node, partials);
            for (Map.Entry<Path, Path> file : targets.entrySet()) {
                Files.move(file.getKey(), file.getValue(), StandardCopyOption.ATOMIC_MOVE);
            }
        } finally {
            for (Path partial : targets.keySet()) {
                Files.deleteIfExists(partial);
            }
        }
    }

    private List<ExecResult> inOrder(Map<Node, ExecResult> results) {
        Duration duration = Duration.ofNanos(System.nanoTime() - began);
        return nodes.stream()
                .map(node -> results.getOrDefault(node, ExecResult.ok(node.name(), "")))
                .map(result ->
                        ExecResult.builder().from(result).duration(duration).build())
                .toList();
    }
}
