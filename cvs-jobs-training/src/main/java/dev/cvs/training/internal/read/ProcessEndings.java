package dev.cvs.training.internal.read;

import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How and when each node's process ended. */
public final class ProcessEndings {
    private record Ending(ProcessStatus status, Instant seen) {}

    private final List<String> nodes;
    private final Map<String, Ending> byNode = new LinkedHashMap<>();

    public ProcessEndings(List<String> nodes) {
        this.nodes = nodes;
    }

    /** The node is out of reach, or the framework could not be run at all. */
    public static boolean saysNothingOfTraining(ProcessStatus ending) {
        return ending.state() != State.STOPPED
                && ending.finding()
                        .filter(finding -> finding.verdict() == Verdict.ERROR)
                        .isPresent();
    }

    /** Says whether this is the first news of the process's end. */
    public boolean add(ProcessStatus status, Instant now) {
        return status.ended() && byNode.putIfAbsent(status.node(), new Ending(status, now)) == null;
    }

    public boolean all() {
        return byNode.size() == nodes.size();
    }

    /** An {@code ERROR} for each ending that {@linkplain #saysNothingOfTraining says nothing of the training}. */
    public List<Finding> errors() {
        return byNode.values().stream()
                .map(Ending::status)
                .filter(ProcessEndings::saysNothingOfTraining)
                .flatMap(status -> status.finding().stream())
                .toList();
    }

    /** The nodes that have not exited with 0. */
    List<String> unsuccessful() {
        return nodes.stream()
                .filter(node ->
                        !byNode.containsKey(node) || !byNode.get(node).status().succeeded())
                .toList();
    }

    boolean endedBefore(String node, Instant moment) {
        return byNode.containsKey(node) && byNode.get(node).seen().isBefore(moment);
    }
}
