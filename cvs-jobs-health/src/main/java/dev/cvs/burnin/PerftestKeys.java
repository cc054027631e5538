package dev.cvs.burnin;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import java.time.Duration;
import java.util.List;

/** The defaults of a {@link PerftestConfig} that only some tests use, and the refusal of keys that would have no effect. */
final class PerftestKeys {
    static final int QUEUE_PAIRS = 4;
    static final Duration DURATION = Duration.ofSeconds(10);
    static final int ITERATIONS = 10_000;

    /** Either the key or the option would be overridden, or the rails would not get their own addresses. */
    private static final ImmutableMap<String, String> KEYS_BY_OPTION = ImmutableMap.of(
            "-[di].*|--ib-(dev|port).*", "devices",
            "-p.*|--port(=.*)?", "port",
            "-[sa].*|--size.*|--all", "sizes",
            "-q.*|--qp(=.*)?", "queue_pairs",
            "-R|--rdma_cm", "rdma_cm");

    private PerftestKeys() {}

    static void refuseIgnored(PerftestConfig config) {
        if (config.tests().stream().allMatch(test -> test.name().endsWith("_LAT"))) {
            String unused = "%s is for bandwidth, but tests has only latency tests";
            checkArgument(
                    config.queuePairs().equals(List.of(QUEUE_PAIRS))
                            || config.queuePairs().equals(List.of(1)),
                    unused,
                    "queue_pairs");
            checkArgument(config.duration().equals(DURATION), unused, "duration");
            checkArgument(!config.bidirectional(), unused, "bidirectional");
        } else if (config.tests().stream().allMatch(test -> test.name().endsWith("_BW"))) {
            checkArgument(
                    config.iterations() == ITERATIONS, "iterations is for latency, but tests has only bandwidth tests");
        }
        for (String word : config.extraArgs()) {
            KEYS_BY_OPTION.forEach((option, key) ->
                    checkArgument(!word.matches(option), "extra_args: %s clashes with %s; set that instead", word, key));
        }
    }
}
