package dev.cvs.health.internal.collective;

import com.google.common.collect.ImmutableList;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.health.TorchCollectiveConfig;
import dev.cvs.jobs.internal.failure.FailureSigns;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what one node's ranks of the collective benchmark print. */
public final class CollectiveLog {
    private static final Metric TIME = Metric.lower("time", "s");
    private static final Metric ALGBW = Metric.higher("alg_bw", "GB/s");
    private static final Metric BUSBW = Metric.higher("bus_bw", "GB/s");
    private static final Metric TOTALBW = Metric.higher("total_bw", "GB/s");
    public static final ImmutableList<Metric> METRICS = ImmutableList.of(TIME, ALGBW, BUSBW, TOTALBW);

    private static final Pattern CHECKED = Pattern.compile("cvs-collective rank=(\\d+) wrong=(\\d+) done");
    private static final Pattern TIMED = Pattern.compile("cvs-collective bytes=(\\d+) seconds=(\\d[\\d.e+-]*) done");
    private static final Pattern CAUSE = Pattern.compile("cvs-collective failed: (.*)");

    final String node;
    final int ranks;
    final FailureSigns signs = new FailureSigns();
    private final Set<String> confirmed = new HashSet<>();
    private @Nullable Finding wrongData;
    private @Nullable LogLine timing;
    private @Nullable LogLine cause;

    CollectiveLog(String node, int ranks) {
        this.node = node;
        this.ranks = ranks;
    }

    void accept(LogLine line, Instant seen) {
        signs.accept(line, seen);
        Matcher checked = CHECKED.matcher(line.text());
        if (checked.find()) {
            confirmed.add(checked.group(1));
            if (wrongData == null && !checked.group(2).equals("0")) {
                wrongData = Finding.fail(
                                "wrong-values",
                                "rank " + checked.group(1) + " on " + node + " received " + checked.group(2)
                                        + " wrong values")
                        .shownBy(line);
            }
        } else if (TIMED.matcher(line.text()).find()) {
            timing = line;
        } else if (cause == null && CAUSE.matcher(line.text()).find()) {
            cause = line;
        }
    }

    boolean complete() {
        return confirmed.size() == ranks;
    }

    Optional<Finding> wrongData() {
        return Optional.ofNullable(wrongData);
    }

    /** A node that was lost is named; one whose ranks failed or hung may be a victim, and is not. */
    Optional<Finding> failure(ProcessStatus ending) {
        String why = cause == null ? "" : ": " + cause.text().replaceFirst(".*?failed: ", "");
        return ending.finding()
                .map(finding -> finding.verdict() == Verdict.FAIL
                        ? Finding.fail(finding.code(), "the ranks on " + node + " " + finding.message() + why)
                                .shownBy(cause)
                        : finding);
    }

    /** The group's figures, which its first rank prints. */
    List<Measurement> figures(TorchCollectiveConfig config, int world) {
        LogLine line = timing;
        Matcher timed = TIMED.matcher(line == null ? "" : line.text());
        if (line == null || !timed.find()) {
            return List.of();
        }
        double seconds = Double.parseDouble(timed.group(2));
        double rate = Double.parseDouble(timed.group(1)) / seconds / 1e9;
        if (!(rate > 0 && Double.isFinite(rate))) {
            return List.of();
        }
        double peers = world - 1;
        double overOneLink = switch (config.operation()) {
            case ALL_REDUCE -> 2 * peers / world;
            case GATHER, ALL_GATHER -> peers;
            case BROADCAST, ROUND_ROBIN -> 1;
        };
        double overAllLinks = switch (config.operation()) {
            case ALL_REDUCE -> 2 * peers;
            case ALL_GATHER -> peers * world;
            case BROADCAST, GATHER -> peers;
            case ROUND_ROBIN -> 1;
        };
        return Stream.of(
                        TIME.measured(seconds),
                        ALGBW.measured(rate),
                        BUSBW.measured(rate * overOneLink),
                        TOTALBW.measured(rate * overAllLinks))
                .map(figure -> figure.shownBy(line))
                .toList();
    }
}
