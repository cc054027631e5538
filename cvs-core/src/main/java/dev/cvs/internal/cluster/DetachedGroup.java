package dev.cvs.internal.cluster;

import com.google.common.primitives.Ints;
import dev.cvs.CancelledException;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.internal.shared.Bundled;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Follows the detached processes of one start. */
final class DetachedGroup implements ProcessGroup {
    private static final int SHARED_CHUNK = 32 << 20;
    private static final int MIN_CHUNK = 32 << 10;
    private static final int MAX_CHUNK = 4 << 20;
    private static final int HEADER_ROOM = 2048;

    private static final Duration PATIENCE = Duration.ofMillis(500);

    private final ClusterSession session;
    private final JobScope scope;
    private final String name;
    private final int chunk;
    private final List<ProcessTracker> trackers = new ArrayList<>();

    DetachedGroup(ClusterSession session, JobScope scope, String name, List<Node> nodes, List<ScriptReply> starts) {
        this.session = session;
        this.scope = scope;
        this.name = name;
        chunk = Ints.constrainToRange(SHARED_CHUNK / Math.max(1, nodes.size()), MIN_CHUNK, MAX_CHUNK);
        for (int i = 0; i < nodes.size(); i++) {
            ProcessTracker tracker =
                    new ProcessTracker(nodes.get(i), name, chunk, session.cluster.reconnectTimeout(), session.secrets);
            tracker.started(starts.get(i).asHousekeeping("starting"));
            trackers.add(tracker);
        }
    }

    @Override
    public List<ProcessStatus> poll() {
        long began = System.nanoTime();
        List<PendingRequest> asked = new ArrayList<>();
        for (ProcessTracker tracker : trackers) {
            if (tracker.wantsNews()) {
                String script = Bundled.withArguments(
                        NodeScripts.POLL,
                        scope.processFolder(tracker.node, name),
                        tracker.offset(),
                        chunk,
                        tracker.mayGlance() ? "glance" : "");
                ScriptRequest request = ScriptRequest.housekeeping(script, NodeScripts.SWEEP_TIMEOUT)
                        .keeping(chunk + HEADER_ROOM)
                        .asProbe();
                PendingRequest call = session.dispatcher.send(tracker.node, request);
                asked.add(call);
                tracker.asked(call.reply);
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
        return trackers.stream().map(tracker -> tracker.status(began)).toList();
    }

    @Override
    public void stop() {
        List<ProcessTracker> targets =
                trackers.stream().filter(ProcessTracker::stoppable).toList();
        List<ScriptReply> replies = session.dispatcher.deliverAll(
                targets.stream().map(tracker -> tracker.node).toList(),
                node -> ScriptRequest.housekeeping(
                        Bundled.withArguments(
                                NodeScripts.STOP,
                                scope.processFolder(node, name),
                                scope.processMarker(node, name),
                                NodeScripts.GRACE_SECONDS),
                        NodeScripts.SWEEP_TIMEOUT));
        for (int i = 0; i < targets.size(); i++) {
            targets.get(i).stopped(replies.get(i).result());
        }
    }
}
