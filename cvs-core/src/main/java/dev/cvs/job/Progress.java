package dev.cvs.job;

import com.google.common.primitives.Doubles;
import dev.cvs.cluster.ProcessStatus;
import java.util.List;
import java.util.OptionalDouble;

/**
 * What a poll learned.
 *
 * @param over whether the job is ready to be verified
 * @param status a few words for the person watching, such as {@code step 40/100}; a change counts as activity
 * @param fraction the part of the job that is done, from 0 to 1, if it can tell
 */
public record Progress(boolean over, String status, OptionalDouble fraction) {
    /** The job goes on. */
    public static Progress running(String status) {
        return new Progress(false, status, OptionalDouble.empty());
    }

    /** The job goes on, and this part of it is done. The fraction is held to the range from 0 to 1. */
    public static Progress running(String status, double fraction) {
        return Double.isNaN(fraction)
                ? running(status)
                : new Progress(false, status, OptionalDouble.of(Doubles.constrainToRange(fraction, 0, 1)));
    }

    /** The job is over, well or badly. */
    public static Progress finished() {
        return new Progress(true, "", OptionalDouble.of(1));
    }

    /** Over once every process has ended; until then it counts them. */
    public static Progress of(List<ProcessStatus> statuses) {
        long ended = statuses.stream().filter(ProcessStatus::ended).count();
        return ended == statuses.size()
                ? finished()
                : running(ended + " of " + statuses.size() + " finished", (double) ended / statuses.size());
    }
}
