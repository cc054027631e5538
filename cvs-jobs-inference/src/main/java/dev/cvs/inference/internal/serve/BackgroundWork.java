package dev.cvs.inference.internal.serve;

import dev.cvs.inference.internal.plan.ServerPlacement;
import java.util.Map;

/** Something that is under way for several servers at once. */
interface BackgroundWork<T> {
    /** The results so far. It never waits for one. */
    Map<ServerPlacement, T> poll();

    /** Ends what is still running. */
    default void stop() {}

    /** A few words on how far it is, or none. */
    default String progress() {
        return "";
    }
}
