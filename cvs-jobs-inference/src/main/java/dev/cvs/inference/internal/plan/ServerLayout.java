package dev.cvs.inference.internal.plan;

import java.util.List;
import java.util.stream.Stream;

/**
 * Everything that makes one server. A running server is reused for as long as tasks ask for an equal layout.
 *
 * @param waves the roles of each wave start together, once those of the wave before are ready
 * @param ports what must be free before the start, and again after the end
 * @param metrics where {@code /metrics} has the queue and prefill times
 * @param counters where it counts the generated tokens, and the requests that went wrong
 */
public record ServerLayout(
        List<List<ServerRole>> waves, List<Address> ports, List<Address> metrics, List<Address> counters) {
    /** For a server with one page. */
    ServerLayout(List<List<ServerRole>> waves, List<Address> ports, Address page) {
        this(waves, ports, List.of(page), List.of(page));
    }

    /** Each page once. */
    public List<Address> pages() {
        return Stream.concat(metrics.stream(), counters.stream()).distinct().toList();
    }
}
