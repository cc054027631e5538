package dev.cvs.slurm;

/**
 * What came of draining or resuming one node.
 *
 * @param node Slurm's name for it
 * @param kind what was done
 * @param reason the reason that Slurm now shows for it; empty if it is in service. For {@link Kind#WITHHELD}, why nothing was done.
 */
public record NodeChange(String node, Kind kind, String reason) {
    /** What was done. */
    public enum Kind {
        /** It was drained, given a new reason of ours, or resumed. */
        CHANGED,
        /** It already was as asked. */
        UNCHANGED,
        /** Someone else, or Slurm itself, has taken it out of service. It was left as it is. */
        FOREIGN,
        /** It was left as it is: draining it would pass the cap, or it has not passed the check that it was drained for. */
        WITHHELD
    }
}
