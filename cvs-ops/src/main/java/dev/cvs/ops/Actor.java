package dev.cvs.ops;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * A node or, where the output names none, a rank or a task.
 *
 * @param key tells it from the others, in words; empty if nothing does
 */
record Actor(String key, Optional<String> node, OptionalInt rank) {
    static Actor ofNode(String node, OptionalInt rank) {
        return new Actor(node, Optional.of(node), rank);
    }
}
