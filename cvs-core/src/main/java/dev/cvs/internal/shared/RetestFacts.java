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
        return Stream.concat(nodes(job, JobResult.PARTNERS), nodes(job, JobResult.PEERS))
                .collect(toSet());
    }

    /** Those of a fact that is a host list; none if the job lacks it. */
    public static Stream<String> nodes(JobResult job, String fact) {
        return Stream.ofNullable(job.facts().get(fact)).flatMap(list -> HostList.expand(list).stream());
    }
}
