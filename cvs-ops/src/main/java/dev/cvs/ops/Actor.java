package dev.cvs.ops;
import java.util.OptionalInt;
import java.util.Optional;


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
