package dev.cvs.internal.shared;

import static java.util.stream.Collectors.toSet;

import dev.cvs.result.JobResult;
import java.util.Set;
import java.util.stream.Stream;

/** What the result of a retest says of the nodes that are not in it. */
public final class RetestFacts {
    /** The fact of a retest whose peers were picked by hand, and were never shown to be better than its subjects. */
    public static final String UNPROVEN_PEERS = "unproven peers";

    private RetestFacts() {}

    /** The good nodes that ran the job too, or whose earlier values it counted. */
    public static Set<String> company(JobResult job) {
        return Stream.of(JobResult.PARTNERS, JobResult.PEERS)
                .flatMap(fact -> Stream.ofNullable(job.facts().get(fact)))
                .flatMap(list -> HostList.expand(list).stream())
                .collect(toSet());
    }
}
