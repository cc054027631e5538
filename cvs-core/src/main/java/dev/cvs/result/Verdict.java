package dev.cvs.result;

/** The answer for a node, a job or a run. Later constants outrank earlier ones. */
public enum Verdict {
    /** Left out by the suite's own rules. */
    SKIPPED,
    /** Measured, and every gate held. */
    PASS,
    /** Could not tell: unreachable, a tool missing, output unreadable, a gated metric absent. */
    ERROR,
    /** Evidence of a fault: a missed limit, wrong data, NaN, a crash, a hang. */
    FAIL;

    /** Whichever of the two outranks the other. */
    public Verdict worst(Verdict other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
