package dev.cvs.internal.shared;

import dev.cvs.RunClock;
import dev.cvs.internal.judge.Verdicts;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** What the result of a diagnosis looks like, for the module that makes one and for those that show it. */
public final class Diagnoses {
    /** The type of its one job. */
    public static final String TYPE = "diagnose";

    public static final String ROLE = "role";
    public static final String CATEGORY = "category";
    public static final String RANK = "rank";

    /** The label that says what to do, in place of the usual advice for the finding's code. */
    public static final String NEXT = "next";

    private Diagnoses() {}

    /** The result, by the rule of {@link Verdicts#diagnosis}. */
    public static RunResult result(Set<String> nodes, List<Finding> findings, boolean failed, Instant started) {
        double seconds = Verdicts.secondsSince(started, RunClock.system());
        JobResult job = Verdicts.diagnosis(nodes, findings, failed)
                .name("job")
                .type(TYPE)
                .started(started)
                .seconds(seconds)
                .build();
        return Verdicts.run(TYPE, List.of(), List.of(job), true)
                .started(started)
                .seconds(seconds)
                .build();
    }
}
