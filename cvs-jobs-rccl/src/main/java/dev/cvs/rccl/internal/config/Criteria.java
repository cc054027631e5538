package dev.cvs.rccl.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ByteSize;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.result.Percent;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/** What a run's rows are held to, live or saved. See {@link RcclConfig} for the keys. */
public record Criteria(
        int cycles,
        Optional<Percent> bandwidthDip,
        Optional<Percent> latencyDip,
        List<ByteSize> dipSizes,
        OptionalInt nicsPerNode,
        OptionalDouble nicGbps) {
    public static Criteria of(RcclConfig config) {
        return new Criteria(
                config.cycles(),
                config.bandwidthDip(),
                config.latencyDip(),
                config.dipSizes(),
                config.nicsPerNode(),
                config.nicGbps());
    }

    public void check() {
        checkArgument(cycles >= 1, "cycles must be at least 1");
        checkArgument(dipSizes.isEmpty() || seeksDips(), "dip_sizes needs bandwidth_dip or latency_dip");
        checkArgument(Set.copyOf(dipSizes).size() != 1, "dip_sizes needs at least two sizes");
        checkArgument(
                Stream.concat(bandwidthDip.stream(), latencyDip.stream()).allMatch(dip -> dip.value() < 100),
                "bandwidth_dip and latency_dip must be below 100%");
        checkArgument(nicsPerNode.isPresent() == nicGbps.isPresent(), "nics_per_node and nic_gbps go together");
        checkArgument(nicsPerNode.orElse(1) >= 1, "nics_per_node must be at least 1");
        checkArgument(nicGbps.orElse(1) > 0 && Double.isFinite(nicGbps.orElse(1)), "nic_gbps must be above 0");
    }

    public boolean seeksDips() {
        return bandwidthDip.isPresent() || latencyDip.isPresent();
    }
}
