package dev.cvs.internal.engine;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.result.Finding;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How far a run has come, for the runner that picks it up or cleans up after it.
 *
 * @param finished the number of jobs whose results are final
 * @param current the job that had begun
 * @param containers for each place that has containers, the token by which they are labelled
 * @param faults by job, from 0, those that were seen in an attempt that is not final
 */
record RunState(
        int finished, Optional<Current> current, Map<String, String> containers, Map<Integer, List<Finding>> faults) {
    static final RunState START = new RunState(0, Optional.empty(), Map.of(), Map.of());

    RunState {
        // A state of format 1 may lack them.
        faults = requireNonNullElse(faults, Map.of());
    }

    /** The job's name on the nodes, its folder in the run folder, when it began, and the nodes that its condition left out. */
    record Current(String id, String logs, Instant began, List<String> passedOver) {
        Current {
            // A state of format 1 may lack them.
            passedOver = requireNonNullElse(passedOver, List.of());
        }
    }

    /** An instance that may have something on its nodes. The job is counted from 0. */
    record Open(int job, String id, List<String> nodes) {}

    RunState beginning(Current job) {
        return new RunState(finished, Optional.of(job), containers, faults);
    }

    RunState after(int jobs) {
        return new RunState(
                jobs, Optional.empty(), containers, ImmutableMap.copyOf(Maps.filterKeys(faults, job -> job >= jobs)));
    }

    RunState withFaults(int job, List<Finding> seen) {
        return seen.isEmpty()
                ? this
                : new RunState(
                        finished,
                        current,
                        containers,
                        ImmutableMap.<Integer, List<Finding>>builder()
                                .putAll(faults)
                                .put(job, seen)
                                .buildKeepingLast());
    }

    RunState withContainers(String place, String token) {
        return new RunState(
                finished,
                current,
                ImmutableMap.<String, String>builder()
                        .putAll(containers)
                        .put(place, token)
                        .buildKeepingLast(),
                faults);
    }
}
