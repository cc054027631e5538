package dev.cvs.jobs.internal.failure;

import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.time.Instant;
import java.util.Optional;

/**
 * Evidence that a job is lost.
 *
 * @param detail the exception or error in the program's own words; may be empty
 * @param line absent if the evidence is an exit code
 * @param seen when the runner first saw it
 */
public record FailureEvidence(
        FailureCause cause, String detail, Optional<LogLine> line, FailureOrigin origin, Instant seen) {
    /** The finding, which says where the failure was first seen but blames nobody yet. */
    public Finding finding() {
        return Finding.of(
                        cause.isSetUp() ? Verdict.ERROR : Verdict.FAIL,
                        cause.code,
                        what() + origin.words(cause.isEcho()))
                .labelled(origin.labels())
                .shownBy(line.orElse(null));
    }

    public String what() {
        return cause.words + (detail.isEmpty() ? "" : ": " + detail);
    }

    public FailureEvidence from(FailureOrigin other) {
        return new FailureEvidence(cause, detail, line, other, seen);
    }
}
