package dev.cvs.internal.engine;

import com.google.common.collect.ImmutableMap;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.RetestFacts;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Narrows a run to some nodes. {@link Company} lends them the good nodes of an earlier run.
 *
 * @param subjects the nodes to judge; none stands for all
 */
public record Retest(Set<String> subjects, Optional<RunResult> earlier) {
    static final Retest NONE = new Retest(Set.of(), Optional.empty());

    List<Node> among(List<Node> nodes) {
        return subjects.isEmpty()
                ? nodes
                : nodes.stream().filter(node -> subjects.contains(node.name())).toList();
    }

    /** A retest of every node is a whole run. */
    Map<String, String> facts(List<Node> cluster) {
        boolean whole = subjects.containsAll(Node.names(cluster))
                && earlier.stream()
                        .allMatch(run -> subjects.containsAll(run.nodes().keySet()));
        if (subjects.isEmpty() || whole) {
            return Map.of();
        }
        ImmutableMap.Builder<String, String> facts =
                ImmutableMap.<String, String>builder().put(RunResult.ONLY_NODES, HostList.fold(subjects));
        earlier.filter(run -> run.facts().containsKey(RunResult.ONLY_NODES))
                .filter(run -> !Collections.disjoint(subjects, run.nodesThatAre(Verdict.PASS)))
                .ifPresent(run -> facts.put(
                        RetestFacts.UNPROVEN_PEERS, "the earlier run was narrowed too, and passed nodes of this one"));
        return facts.buildOrThrow();
    }
}
