package dev.cvs.job;

import dev.cvs.cluster.ProcessStatus;
import java.util.List;

/**
 * What a poll learned.
 *
 * @param over whether the job is ready to be verified
 * @param status a few words for the person watching, such as {@code step 40/100}; a change counts as activity
 */
public record Progress(boolean over, String status) {
    /** The job goes on. */
    public static Progress running(String status) {
        return new Progress(false, status);
    }

    /** The job is over, well or badly. */
    public static Progress finished() {
        return new Progress(true, "");
    }

    /** Over once every process has ended; until then it counts them. */
    public static Progress of(List<ProcessStatus> statuses) {
        long ended = statuses.stream().filter(ProcessStatus::ended).count();
        return ended == statuses.size() ? finished() : running(ended + " of " + statuses.size() + " finished");
    }
}
