package dev.cvs.slurm.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.cvs.Shell;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Writes files to nodes. Since all nodes of a step read its whole input anyway, those that want the same files at the
 * same time share one copy of it.
 */
final class Uploads {
    /** An upload asks for all its nodes within this time. One that comes later only costs a copy of its own. */
    private static final Duration GATHERING = Duration.ofMillis(20);

    /** Commands wait behind a request, so each is kept small. */
    private static final int BYTES_PER_REQUEST = 2 << 20;

    private static final int FILES_PER_REQUEST = 100;
    private static final int ATTEMPTS = 3;

    private record Cargo(AgentStep step, List<Path> files) {}

    private record Receiver(String node, List<String> paths, CompletableFuture<Void> done) {}

    /** Part of the file with this index. */
    private record Piece(int file, long offset, int length) {}

    private final AgentSteps steps;
    private final Executor threads;
    private final Map<Cargo, Map<String, Receiver>> gathering = new HashMap<>();

    Uploads(AgentSteps steps, Executor threads) {
        this.steps = steps;
        this.threads = threads;
    }

    /** Writing a piece twice does no harm, so an upload that another node's loss has held up starts again. */
    void put(String node, Map<String, Path> files) throws IOException {
        for (int attempt = 1; ; attempt++) {
            Receiver receiver = new Receiver(node, List.copyOf(files.keySet()), new CompletableFuture<>());
            try {
                join(new Cargo(steps.of(node), List.copyOf(files.values())), receiver);
                TransportWaits.join(receiver.done());
                return;
            } catch (AgentStep.Stalled e) {
                if (attempt == ATTEMPTS) {
                    throw e;
                }
            } finally {
                receiver.done().cancel(false);
            }
        }
    }

    private synchronized void join(Cargo cargo, Receiver receiver) {
        Map<String, Receiver> party = gathering.get(cargo);
        if (party == null || party.containsKey(receiver.node())) {
            Map<String, Receiver> fresh = new LinkedHashMap<>();
            gathering.put(cargo, fresh);
            threads.execute(() -> {
                Uninterruptibles.sleepUninterruptibly(GATHERING);
                deliver(cargo, depart(cargo, fresh));
            });
            party = fresh;
        }
        party.put(receiver.node(), receiver);
    }

    private synchronized List<Receiver> depart(Cargo cargo, Map<String, Receiver> party) {
        gathering.remove(cargo, party);
        return List.copyOf(party.values());
    }

    private static void deliver(Cargo cargo, List<Receiver> party) {
        try {
            for (List<Piece> request : requests(cargo.files())) {
                List<Receiver> waiting =
                        party.stream().filter(one -> !one.done().isDone()).toList();
                if (waiting.isEmpty()) {
                    return;
                }
                send(cargo, request, waiting);
            }
            party.forEach(receiver -> receiver.done().complete(null));
        } catch (IOException | RuntimeException e) {
            party.forEach(receiver -> receiver.done().completeExceptionally(e));
        }
    }

    private static List<List<Piece>> requests(List<Path> files) throws IOException {
        List<List<Piece>> requests = new ArrayList<>();
        List<Piece> request = new ArrayList<>();
        int room = 0;
        for (int file = 0; file < files.size(); file++) {
            long size = Files.size(files.get(file));
            long offset = 0;
            do {
                if (room == 0 || request.size() == FILES_PER_REQUEST) {
                    request = new ArrayList<>();
                    requests.add(request);
                    room = BYTES_PER_REQUEST;
                }
                int length = (int) Math.min(room, size - offset);
                request.add(new Piece(file, offset, length));
                room -= length;
                offset += length;
            } while (offset < size);
        }
        return requests;
    }

    private static void send(Cargo cargo, List<Piece> pieces, List<Receiver> receivers) throws IOException {
        if (cargo.step().retired()) {
            throw new AgentStep.Stalled();
        }
        byte[] input = FileScript.loading(script(pieces, receivers), content(cargo.files(), pieces));
        Map<String, FileScript> writes =
                Maps.toMap(Lists.transform(receivers, Receiver::node), node -> new FileScript(input));
        cargo.step().send(AgentStep.Mode.RELAY, writes, input);
        for (Receiver receiver : receivers) {
            try {
                requireNonNull(writes.get(receiver.node())).await();
            } catch (IOException e) {
                receiver.done().completeExceptionally(e);
            }
        }
    }

    private static String script(List<Piece> pieces, List<Receiver> receivers) {
        StringBuilder script = new StringBuilder("case $SLURMD_NODENAME in\n");
        for (Receiver receiver : receivers) {
            List<String> paths =
                    Lists.transform(pieces, piece -> receiver.paths().get(piece.file()));
            script.append(receiver.node() + ") set -- " + Shell.join(paths) + ";;\n");
        }
        script.append("esac\n");
        pieces.forEach(piece -> script.append("dd of=\"$1\" seek=" + piece.offset() + " count=" + piece.length()
                + " bs=1M iflag=count_bytes,fullblock oflag=seek_bytes conv=notrunc status=none && shift || exit\n"));
        return script.toString();
    }

    private static byte[] content(List<Path> files, List<Piece> pieces) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        for (Piece piece : pieces) {
            Path file = files.get(piece.file());
            byte[] bytes = MoreFiles.asByteSource(file)
                    .slice(piece.offset(), piece.length())
                    .read();
            if (bytes.length < piece.length()) {
                throw new FileSystemException(file.toString(), null, "it shrank while it was being read");
            }
            content.writeBytes(bytes);
        }
        return content.toByteArray();
    }
}
