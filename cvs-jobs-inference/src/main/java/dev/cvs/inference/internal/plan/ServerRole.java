package dev.cvs.inference.internal.plan;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The processes that play one part in a server.
 *
 * @param scripts by node
 * @param readiness the first must be answered with 200, and the others with anything but a 5xx
 * @param banner for a role that serves no HTTP but must be up before the next: what each of its logs then says
 */
public record ServerRole(String name, Map<String, String> scripts, List<HttpCall> readiness, Optional<String> banner) {
    static ServerRole serving(String name, Map<String, String> scripts, List<HttpCall> readiness) {
        return new ServerRole(name, scripts, readiness, Optional.empty());
    }
}
