package dev.cvs.internal.engine;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import java.time.Duration;
import java.util.List;

/** Finds in the nodes' own records a stall that the runner was not there to see. */
final class StallDetector {
    private StallDetector() {}

    /**
     * Whether all processes were silent together for so long, and then went on. A silence that still lasts does not count,
     * since they may be waiting for the runner.
     */
    static boolean among(List<ProcessStatus> statuses, Duration limit) {
        RangeSet<Duration> anyActive = TreeRangeSet.create();
        for (ProcessStatus status : statuses) {
            if (status.state() != State.EXITED
                    && !(status.state() == State.RUNNING && status.lag().isZero())) {
                return false;
            }
            RangeSet<Duration> silent = TreeRangeSet.create();
            status.silences()
                    .forEach(silence -> silent.add(silence.to()
                            .map(to -> silence.from().equals(to)
                                    ? Range.openClosed(to, to)
                                    : Range.open(silence.from(), to))
                            .orElse(Range.greaterThan(silence.from()))));
            anyActive.addAll(silent.complement());
        }
        return anyActive.complement().asRanges().stream()
                .filter(all -> all.hasLowerBound() && all.hasUpperBound())
                .anyMatch(all -> all.upperEndpoint().minus(all.lowerEndpoint()).compareTo(limit) >= 0);
    }
}
