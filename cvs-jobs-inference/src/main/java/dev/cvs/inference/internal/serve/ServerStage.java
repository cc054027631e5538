package dev.cvs.inference.internal.serve;

import com.google.common.collect.Lists;
import dev.cvs.inference.internal.plan.ServerPlacement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** One step that all sound servers take side by side. It is over when each has its result, is lost, or is too late. */
final class ServerStage<T> {
    /** How long it may take, and what becomes of a server that takes longer, given the work's last progress. */
    record Deadline(Instant at, BiConsumer<Server, String> missed) {}

    private final String title;
    private final List<Server> waiting;
    private final BackgroundWork<T> work;
    private final BiConsumer<Server, T> done;
    private final Deadline deadline;
    private boolean over;

    /** The work is not begun if there is no server to do it for. */
    ServerStage(
            String title,
            List<Server> servers,
            Function<List<ServerPlacement>, BackgroundWork<T>> begin,
            BiConsumer<Server, T> done,
            Deadline deadline) {
        this.title = title;
        this.done = done;
        this.deadline = deadline;
        waiting = new ArrayList<>(servers);
        work = servers.isEmpty() ? Map::of : begin.apply(Lists.transform(servers, server -> server.placement));
    }

    /** A stage with nothing to wait for. */
    static ServerStage<?> none() {
        return new ServerStage<Object>(
                "",
                List.of(),
                placements -> Map::of,
                (server, result) -> {},
                new Deadline(Instant.MAX, (server, progress) -> {}));
    }

    /** Takes in results, and says whether it is over. */
    boolean advance(Supplier<Instant> heardUntil) {
        if (over) {
            return true;
        }
        Map<ServerPlacement, T> results = work.poll();
        waiting.removeIf(server -> {
            T result = results.get(server.placement);
            if (result != null) {
                done.accept(server, result);
            } else if (server.sound() && heardUntil.get().isAfter(deadline.at())) {
                deadline.missed().accept(server, work.progress());
            }
            return result != null || server.loss().isPresent();
        });
        if (waiting.isEmpty()) {
            stop();
        }
        return over;
    }

    void stop() {
        if (!over) {
            over = true;
            work.stop();
        }
    }

    String status() {
        return work.progress().isEmpty() ? title : title + ": " + work.progress();
    }
}
