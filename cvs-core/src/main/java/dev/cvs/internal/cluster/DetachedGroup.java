package dev.cvs.internal.cluster;

import com.google.common.primitives.Ints;
import dev.cvs.CancelledException;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Follows the detached processes of one start. */
final class DetachedGroup implements ProcessGroup {
    private static final int SHARED_CHUNK = 32 << 20;
    private static final int LEAST_CHUNK = 32 << 10;
    private static final int MOST_CHUNK = 4 << 20;
    private static final int HEADER_ROOM = 2048;

    private static final Duration PATIENCE = Duration.ofMillis(500);

    private final Session session;
    private final Scope scope;
    private final String name;
    private final int chunk;
    private final List<Follower> followers = new ArrayList<>();

    DetachedGroup(Session session, Scope scope, String name, List<Node> nodes, List<Reply> starts) {
        this.session = session;
        this.scope = scope;
        this.name = name;
        chunk = Ints.constrainToRange(SHARED_CHUNK / Math.max(1, nodes.size()), LEAST_CHUNK, MOST_CHUNK);
        for (int i = 0; i < nodes.size(); i++) {
            Follower follower =
                    new Follower(nodes.get(i), name, chunk, session.cluster.reconnectTimeout(), session.secrets);
            follower.started(starts.get(i).asChore("starting"));
            followers.add(follower);
        }
    }

    @Override
    public List<ProcessStatus> poll() {
        long began = System.nanoTime();
        List<Call> asked = new ArrayList<>();
        for (Follower follower : followers) {
            if (follower.wantsNews()) {
                String script = Scripts.withArguments(
                        Scripts.POLL, scope.processFolder(follower.node, name), follower.offset(), chunk);
                Request request = Request.housekeeping(script, Scripts.SWEEP_TIMEOUT)
                        .keeping(chunk + HEADER_ROOM)
                        .asProbe();
                Call call = session.dispatcher.send(follower.node, request);
                asked.add(call);
                follower.asked(call.reply);
            }
        }
        try {
            Dispatcher.allReplies(asked).get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException ignored) {
            // The next poll picks up the late answers.
        } catch (InterruptedException e) {
            throw CancelledException.after(e);
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
        return followers.stream().map(follower -> follower.status(began)).toList();
    }

    @Override
    public void stop() {
        List<Follower> targets = followers.stream().filter(Follower::stoppable).toList();
        List<Reply> replies = session.dispatcher.deliverAll(
                targets.stream().map(follower -> follower.node).toList(),
                node -> Request.housekeeping(
                        Scripts.withArguments(
                                Scripts.STOP,
                                scope.processFolder(node, name),
                                scope.processMarker(node, name),
                                Scripts.GRACE_SECONDS),
                        Scripts.SWEEP_TIMEOUT));
        for (int i = 0; i < targets.size(); i++) {
            targets.get(i).stopped(replies.get(i).result());
        }
    }
}
