package dev.cvs.job;

import dev.cvs.log.LogLine;
import dev.cvs.result.Metric;
import java.util.List;

/**
 * How a job type judges saved output, with no cluster.
 *
 * @param <S> a configuration class that holds only what judging needs, and none of the launch keys
 */
public interface LogFormat<S> {
    /** Reads one saved file. It does no I/O. */
    interface Judge {
        /** Takes the next line. */
        void accept(LogLine line);

        /** Says what the lines showed. An outcome with no measurement and no checked node cannot pass. */
        Outcome finish();
    }

    /** The class of the settings that {@code --set} fills in. */
    Class<S> settingsClass();

    /** Every metric that a judge with these settings may measure. */
    List<Metric> metrics(S settings);

    /** A judge for one file. */
    Judge newJudge(S settings);
}
