package dev.cvs.burnin.internal.transferbench;

import com.google.common.collect.ImmutableMap;
import dev.cvs.Numbers;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The links of one a2a table. Where each GPU has a link of its own to every other, all are built alike. */
final class AllToAllLinks {
    private static final int MIN_GPUS = 3;
    /** More than these are partitions, which share their links. */
    private static final int MAX_GPUS = 8;

    private static final double MIN_SHARE_OF_MEDIAN = 0.5;

    private record Link(String from, String to, double rate, LogLine line) {}

    private final List<Link> links = new ArrayList<>();

    /** The ends of a transfer, which TransferBench numbers row by row. They are known only if all pairs took part. */
    static Map<String, String> ends(int transfer, int transfers, int gpus) {
        if (gpus < 2 || transfers != gpus * (gpus - 1) || transfer >= transfers) {
            return Map.of();
        }
        int from = transfer / (gpus - 1);
        int column = transfer % (gpus - 1);
        return ImmutableMap.of(Measurement.DEVICE, "gpu" + from, "peer", "gpu" + (column < from ? column : column + 1));
    }

    void add(String from, String to, double rate, LogLine line) {
        if (!from.equals(to)) {
            links.add(new Link(from, to, rate, line));
        }
    }

    /** The links that are far slower than the others. */
    List<Finding> findings() {
        long gpus = links.stream().map(Link::from).distinct().count();
        if (gpus < MIN_GPUS || gpus > MAX_GPUS || links.size() != gpus * (gpus - 1)) {
            return List.of();
        }
        double median = Statistics.median(links.stream().map(Link::rate).toList());
        return links.stream()
                .filter(link -> link.rate() > 0 && link.rate() < MIN_SHARE_OF_MEDIAN * median)
                .map(link -> Finding.fail(
                                "slow-link",
                                link.from() + " sends " + Numbers.format(link.rate()) + " GB/s to " + link.to()
                                        + ", and the node's median link carries " + Numbers.format(median))
                        .withValue(link.rate(), MIN_SHARE_OF_MEDIAN * median)
                        .labelled(ImmutableMap.of(Measurement.DEVICE, link.from(), "peer", link.to()))
                        .shownBy(link.line()))
                .toList();
    }
}
