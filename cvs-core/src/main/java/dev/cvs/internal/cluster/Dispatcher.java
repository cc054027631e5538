package dev.cvs.internal.cluster;

import dev.cvs.CancelledException;
import dev.cvs.Shell;
import dev.cvs.backend.Transport;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.State;
import dev.cvs.internal.shared.Durations;
import dev.cvs.internal.shared.TextFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Sends requests through a transport, keeps their timeouts, and ends on the node whatever it stops waiting for. */
@SuppressWarnings("FutureReturnValueIgnored") // Every path completes the call's reply, which is what callers wait on.
final class Dispatcher implements AutoCloseable {
    final Transport transport;
    final WorkerThreads workers;
    final OutageRetries outages;

    private final Map<PendingRequest, Future<?>> inFlight = new ConcurrentHashMap<>();

    Dispatcher(Transport transport, int nodes, Duration reconnectTimeout) {
        outages = new OutageRetries(reconnectTimeout);
        this.transport = transport;
        this.workers = new WorkerThreads(nodes);
    }

    /** Returns at once. The call's reply always completes, and never exceptionally. */
    PendingRequest send(Node node, ScriptRequest request) {
        return send(transport, node, request);
    }

    private PendingRequest send(Transport way, Node node, ScriptRequest request) {
        PendingRequest call = new PendingRequest(node, request);
        call.exit().whenComplete((code, failure) -> {
            if (failure == null) {
                call.exited(code);
            } else if (!(failure instanceof CancellationException)) {
                call.end(
                        State.UNREACHABLE,
                        failure instanceof IOException io ? TextFiles.reason(io) : failure.toString());
            }
        });
        try {
            inFlight.put(call, workers.send(() -> dispatch(way, call)));
        } catch (RejectedExecutionException e) {
            call.end(State.BROKEN, "the orchestrator is closed");
        }
        call.reply.thenAccept(reply -> {
            inFlight.remove(call);
            outages.note(node, reply.state());
        });
        return call;
    }

    /** Sends one request to each node and waits for all the replies. */
    List<ScriptReply> sendAll(List<Node> nodes, Function<Node, ScriptRequest> requests) {
        return sendAll(transport, nodes, requests);
    }

    /** The same for a job, whose requests are sent again to a node that comes back after its link has dropped. */
    List<ScriptReply> deliverAll(List<Node> nodes, Function<Node, ScriptRequest> requests) {
        Map<Node, String> sweeps = new HashMap<>();
        Function<Node, ScriptRequest> afterEarlierCopies = node -> {
            // A copy whose answer was lost may still be running, and must not run beside this one.
            String earlier = sweeps.getOrDefault(node, "");
            ScriptRequest request = requests.apply(node);
            request.marker()
                    .ifPresent(marker -> sweeps.put(
                            node,
                            earlier + "cvs_sweep " + Shell.quote(marker) + " " + NodeScripts.GRACE_SECONDS + "; "));
            return earlier.isEmpty()
                    ? request
                    : request.after("(" + NodeScripts.SWEEP + earlier + ") </dev/null; " + request.setUp());
        };
        return outages.outlast(nodes, some -> sendAll(some, afterEarlierCopies), ScriptReply::state);
    }

    /** The same for requests that detach a process; see {@link Transport#forDetaching}. */
    List<ScriptReply> detachAll(List<Node> nodes, Function<Node, ScriptRequest> requests) {
        Function<List<Node>, List<ScriptReply>> detach = some -> {
            Optional<Transport> own = transport.forDetaching(some);
            try {
                return sendAll(own.orElse(transport), some, requests);
            } finally {
                own.ifPresent(Transport::close);
            }
        };
        return outages.outlast(nodes, detach, ScriptReply::state);
    }

    private List<ScriptReply> sendAll(Transport way, List<Node> nodes, Function<Node, ScriptRequest> requests) {
        List<ScriptRequest> prepared = nodes.stream().map(requests).toList();
        List<PendingRequest> calls = IntStream.range(0, nodes.size())
                .mapToObj(i -> send(way, nodes.get(i), prepared.get(i)))
                .toList();
        try {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            allReplies(calls).get();
            return calls.stream().map(call -> call.reply.join()).toList();
        } catch (InterruptedException e) {
            cancel(calls);
            throw CancelledException.after(e);
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Ends every command that is still in flight, and waits for that. */
    void cancelAll() {
        cancel(List.copyOf(inFlight.keySet()));
    }

    @Override
    public void close() {
        transport.close();
        workers.close();
        inFlight.keySet().forEach(call -> call.end(State.BROKEN, "the orchestrator is closed"));
    }

    static CompletableFuture<Void> allReplies(List<PendingRequest> calls) {
        return CompletableFuture.allOf(calls.stream().map(call -> call.reply).toArray(CompletableFuture<?>[]::new));
    }

    private void cancel(List<PendingRequest> calls) {
        calls.forEach(call -> abandon(call, State.STOPPED));
        allReplies(calls).join();
    }

    private void dispatch(Transport way, PendingRequest call) {
        try {
            way.connect(call.node);
            if (call.depart()) {
                Future<?> deadline = workers.after(call.request.timeout(), () -> expire(call));
                call.reply.thenRun(() -> deadline.cancel(false));
                way.run(call.node, call);
            }
        } catch (IOException | RuntimeException | Error e) {
            call.exit().completeExceptionally(e);
        }
    }

    /** The command may have ended in time, with its answer stuck on a frozen link. A round trip first shows that. */
    private void expire(PendingRequest call) {
        if (call.request.marker().isEmpty()) {
            abandon(call, State.TIMED_OUT);
            return;
        }
        send(call.node, ScriptRequest.housekeeping("sleep 0.2", NodeScripts.SWEEP_TIMEOUT))
                .reply
                .thenAccept(echo -> {
                    if (echo.state() != State.UNREACHABLE) {
                        abandon(call, State.TIMED_OUT);
                    } else if (call.exit().completeExceptionally(new CancellationException())) {
                        call.end(State.UNREACHABLE, echo.problem().orElse("no answer"));
                    }
                });
    }

    /** Closing a channel does not end the command behind it, so a second script is sent to do that. */
    private void abandon(PendingRequest call, State state) {
        if (!call.exit().completeExceptionally(new CancellationException())) {
            return;
        }
        Optional.ofNullable(inFlight.get(call)).ifPresent(sender -> sender.cancel(true));
        String limit = Durations.format(call.request.timeout());
        String why = state == State.TIMED_OUT ? "still running after " + limit : "interrupted";
        if (!call.sent() || call.request.marker().isEmpty()) {
            call.end(
                    state == State.TIMED_OUT ? State.UNREACHABLE : state,
                    state == State.TIMED_OUT ? "no answer within " + limit : why);
            return;
        }
        OptionalInt group = call.group();
        String sweep = NodeScripts.SWEEP + "cvs_sweep "
                + Shell.quote(call.request.marker().get()) + " " + NodeScripts.GRACE_SECONDS
                + (group.isPresent() ? " " + group.getAsInt() : "");
        send(call.node, ScriptRequest.housekeeping(sweep, NodeScripts.SWEEP_TIMEOUT))
                .reply
                .thenAccept(swept -> {
                    if (swept.state() == State.UNREACHABLE) {
                        call.end(State.UNREACHABLE, swept.problem().orElse(why));
                    } else if (group.isEmpty() && state == State.TIMED_OUT) {
                        call.end(State.BROKEN, "the node's shell did not start it within " + limit);
                    } else {
                        call.end(
                                state,
                                why
                                        + swept.asHousekeeping("could not end it")
                                                .problem()
                                                .map(problem -> "; " + problem)
                                                .orElse(""));
                    }
                });
    }
}
