package dev.cvs.inference.internal.plan;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** What the checks found on a node, which a dry run does not know. {@code checks.sh} prints them. */
public record NodeFacts(Map<String, String> values) {
    static final NodeFacts UNKNOWN = new NodeFacts(Map.of());

    private static final Pattern LINE = Pattern.compile("(?m)^cvs-found (\\w+) ([\\w.:+@-]+)$");

    public static NodeFacts read(String output) {
        return new NodeFacts(LINE.matcher(output)
                .results()
                .collect(toUnmodifiableMap(found -> found.group(1), found -> found.group(2), (first, last) -> last)));
    }

    /** The one that leads to the server's other nodes. */
    Optional<String> networkInterface() {
        return get("interface");
    }

    /** Its own address on that interface. */
    Optional<String> address() {
        return get("address");
    }

    /** A random word that only this job knows. */
    Optional<String> rayToken() {
        return get("ray_token");
    }

    public Optional<String> sglangVersion() {
        return get("sglang");
    }

    /** The module of SGLang's benchmark client, which has been renamed twice. */
    String sglangClient() {
        return get("client").orElse("sglang.bench_serving");
    }

    private Optional<String> get(String name) {
        return Optional.ofNullable(values.get(name));
    }
}
