package dev.cvs.inference.internal.serve;

import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;

/**
 * A finding about one server.
 *
 * @param circumstantial whether a bad configuration would look the same, so that its node is named only if another server
 *     of the job did well
 */
record ServerFault(Finding finding, boolean circumstantial) {
    static ServerFault certain(Finding finding) {
        return new ServerFault(finding, false);
    }

    /** An {@code ERROR} says only that the node was not tested, which needs no proof. */
    static ServerFault suspected(Finding finding) {
        return new ServerFault(finding, finding.verdict() == Verdict.FAIL);
    }
}
