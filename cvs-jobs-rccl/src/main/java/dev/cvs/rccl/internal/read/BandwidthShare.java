package dev.cvs.rccl.internal.read;

import dev.cvs.job.Outcome;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** The bus bandwidth that the NICs allow, and the share of it that a run reached. */
record BandwidthShare(int nicsPerNode, double nicGbps, int nodes, int ranks) {
    Outcome shares(List<Measurement> measurements, Map<String, String> labels) {
        String collective = labels.getOrDefault("collective", BenchmarkNames.UNKNOWN);
        OptionalDouble ceiling = nodes > 1 && ranks >= nodes ? ceiling(collective) : OptionalDouble.empty();
        Outcome.Builder outcome = Outcome.builder();
        if (ceiling.isEmpty()) {
            String why = nodes == 1
                    ? "one node uses no NIC"
                    : nodes == 0
                            ? "the output does not show its nodes"
                            : "no theoretical bandwidth is known for " + collective;
            return outcome.addFindings(Finding.warning("no-share", "bus_bw_share is not measured: " + why)
                            .labelled(labels))
                    .build();
        }
        for (Measurement peak : measurements) {
            if (peak.metric().equals(RcclMetrics.PEAK_BUS_BW.name())
                    && Row.isMeaningful(collective, peak.labels().getOrDefault("placement", ""))) {
                Measurement share = RcclMetrics.BUS_BW_SHARE
                        .measured(100 * peak.value() / ceiling.getAsDouble())
                        .labelled(peak.labels());
                outcome.addMeasurements(peak.evidence().map(share::shownBy).orElse(share));
            }
        }
        return outcome.build();
    }

    /** In GB/s. */
    private OptionalDouble ceiling(String collective) {
        double node = nicsPerNode * nicGbps / 8;
        double perNode = (double) ranks / nodes;
        return switch (collective) {
            // Rings enter and leave a node once, spread over all its NICs.
            case "all_reduce", "all_reduce_bias", "all_gather", "reduce_scatter", "broadcast", "reduce" ->
                OptionalDouble.of(node);
            // Each rank has its part of the NICs, and needs it only for the ranks on other nodes.
            case "alltoall", "alltoallv" -> OptionalDouble.of(node / perNode * (ranks - 1) / (ranks - perNode));
            // One rank of each node sends across, through its own NICs.
            case "sendrecv" -> OptionalDouble.of(Math.max(nicGbps / 8, node / perNode));
            default -> OptionalDouble.empty();
        };
    }
}
