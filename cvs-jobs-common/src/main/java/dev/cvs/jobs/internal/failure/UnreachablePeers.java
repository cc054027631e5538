package dev.cvs.jobs.internal.failure;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.cvs.jobs.internal.KeywordMatcher;
import dev.cvs.log.LogLine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the one peer that several hosts cannot reach over RDMA. */
public final class UnreachablePeers {
    private static final int MAX_ENTRIES = 100_000;

    private final SetMultimap<String, String> reporters = LinkedHashMultimap.create();
    private final Map<String, String> hostByAddress = new HashMap<>();
    private final Map<String, LogLine> evidence = new HashMap<>();

    /**
     * A host that others could not reach.
     *
     * @param host its name if the log tells it, or else its address
     * @param reporters how many hosts could not reach it
     */
    public record Peer(String host, boolean named, int reporters, LogLine line) {
        public String words() {
            return reporters + " hosts could not reach " + host;
        }
    }

    public void accept(String source, LogLine line, KeywordMatcher.Hit<Enum<?>> hit) {
        if (hit.meaning() == FailureSignatures.Context.ADDRESS && hostByAddress.size() < MAX_ENTRIES) {
            hostByAddress.put(hit.match().group(2), hit.match().group(1));
        } else if (hit.meaning() == FailureSignatures.Context.PEER && reporters.size() < MAX_ENTRIES) {
            reporters.put(
                    hit.match().group(1),
                    FailureOrigin.of(source, line.text()).host().orElse(line.file() + source));
            evidence.putIfAbsent(hit.match().group(1), line);
        }
    }

    /** A node whose own link is down also complains, but each of its peers is then named only by it. */
    public Optional<Peer> common() {
        List<String> named = reporters.keySet().stream()
                .filter(address -> reporters.get(address).size() > 1)
                .toList();
        return named.stream()
                .filter(unused -> named.size() == 1)
                .findAny()
                .map(address -> new Peer(
                        hostByAddress.getOrDefault(address, address),
                        hostByAddress.containsKey(address),
                        reporters.get(address).size(),
                        requireNonNull(evidence.get(address))));
    }
}
