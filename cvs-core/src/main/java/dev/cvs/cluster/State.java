package dev.cvs.cluster;

/** Where a command or process stands on one node. */
public enum State {
    /** It has not ended yet, or its last output has not been delivered yet. */
    RUNNING,
    /** It ended by itself, with an exit code. Death by signal n reads as 128 + n. */
    EXITED,
    /** It passed its deadline and was ended. */
    TIMED_OUT,
    /** It was ended by {@link ProcessGroup#stop}. */
    STOPPED,
    /** The node did not answer. The work may not have started, or may still be running. */
    UNREACHABLE,
    /** The node answered, but the work could not be started or followed: a full disk, a reboot, a refused path. */
    BROKEN
}
