package dev.cvs.result;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * The evidence of a job that ran with {@code locate}. What was concluded from it is in the job's findings.
 *
 * @param metric the metric by which groups were compared
 * @param groups every run of the job, in order of round
 * @param healthy the nodes that were shown to be good, as a host list; empty if there are none
 */
public record Location(String metric, List<Group> groups, String healthy) {
    /** The fact of the job that says, in words, how slow a node that passed could still be. */
    public static final String SENSITIVITY = "sensitivity";

    public Location {
        groups = List.copyOf(groups);
    }

    /**
     * One run of the job on some of the nodes.
     *
     * @param round counted from 1; the groups of a round ran side by side
     * @param nodes its members
     * @param figure its worst value of the metric, if it measured one
     * @param verdict {@code FAIL} if it failed, missed a threshold or was slow; {@code ERROR} if it could not tell
     * @param reason why it did not pass
     * @param logs its logs, relative to the run folder
     */
    public record Group(
            int round,
            List<String> nodes,
            OptionalDouble figure,
            Verdict verdict,
            Optional<String> reason,
            List<String> logs) {
        public Group {
            nodes = List.copyOf(nodes);
            logs = List.copyOf(logs);
        }
    }
}
