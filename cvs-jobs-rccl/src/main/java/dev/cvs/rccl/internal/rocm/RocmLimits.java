package dev.cvs.rccl.internal.rocm;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Longs;
import dev.cvs.ByteSize;
import dev.cvs.Numbers;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import dev.cvs.rccl.internal.read.RcclMetrics;
import dev.cvs.rccl.internal.read.Row;
import dev.cvs.result.Percent;
import dev.cvs.translate.Section;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The expected bus bandwidths of a ROCm CVS configuration, in any of its three layouts, and the checks that use them. */
final class RocmLimits {
    /** ROCm CVS passes what is within this share of the expected value, or of the size before. */
    private static final Percent SLACK = new Percent(5);

    private static final ImmutableMap<String, String> FAMILIES = ImmutableMap.of(
            "ainic",
            "(?i).*(ainic|pensando|amd).*",
            "thor",
            "(?i).*(broadcom|thor|bnxt).*",
            "connectx",
            "(?i).*(mellanox|connectx|cx|nvidia).*");

    private final Section checks;
    private final boolean gated;
    private final Map<String, Optional<Boolean>> dips = new LinkedHashMap<>();

    /** GB/s by size, by collective. */
    private final Map<String, SortedMap<Long, Double>> expected = new HashMap<>();

    /** The layout that is meant for exactly these types and ranks wins over the others. */
    RocmLimits(Section rccl, List<String> types, int ranks) {
        checks = rccl.section("cvs_params");
        gated = checks.value("verify_bus_bw", Boolean.class).orElse(false);
        Stream.of("verify_bw_dip", "verify_lat_dip").forEach(key -> dips.put(key, checks.value(key, Boolean.class)));
        Section shipped = rccl.section("results");
        shipped.keys()
                .forEach(name -> read(
                        name,
                        shipped.section(name).section("bus_bw"),
                        (sizes, size) -> sizes.value(size, Double.class)));
        Section results = checks.section("results");
        results.keys().stream()
                .filter(key -> !FAMILIES.containsKey(key))
                .forEach(name -> read(name, results.section(name), RocmLimits::busBw));
        Section family = results.section(family());
        String suffix = "-" + String.join("_", types) + "-" + ranks;
        for (String key : family.keys()) {
            if (key.endsWith(suffix)) {
                read(key.substring(0, key.length() - suffix.length()), family.section(key), RocmLimits::busBw);
            } else if (!key.endsWith("-" + ranks)) {
                family.drop(key, "this run has " + ranks + " ranks");
            }
        }
    }

    /** Refuses checks that are switched on and could never fail. */
    void check(List<String> collectives, List<Long> sweep) {
        List<String> without =
                collectives.stream().filter(name -> of(name).isEmpty()).toList();
        if (gated && without.size() == collectives.size()) {
            checks.refuse(
                    "verify_bus_bw",
                    "it is on, but there are no expected values for " + String.join(", ", without)
                            + " with this NIC, types and ranks");
        } else if (gated && !without.isEmpty()) {
            checks.warn("verify_bus_bw", "there are no expected values for " + String.join(", ", without));
        } else if (!gated && without.size() < collectives.size()) {
            checks.warn("verify_bus_bw", "it is off, so the expected bandwidths are not enforced");
        }
        boolean possible = dipSizes(collectives, sweep).size() > 1;
        dips.forEach((key, on) -> {
            if (!possible && on.orElse(false)) {
                checks.refuse(key, "it is on, but fewer than two sizes of the sweep have expected values");
            } else if (!possible && on.isEmpty()) {
                checks.warn(key, "no dips are sought, since fewer than two sizes of the sweep have expected values");
            }
        });
    }

    List<Map<String, Object>> thresholds(List<String> collectives) {
        List<Map<String, Object>> thresholds = new ArrayList<>();
        for (String collective : gated ? collectives : List.<String>of()) {
            String placement = Row.isMeaningful(collective, Row.IN_PLACE) ? Row.IN_PLACE : Row.OUT_OF_PLACE;
            of(collective)
                    .forEach((size, value) -> thresholds.add(ImmutableMap.of(
                            "metric", RcclMetrics.BUS_BW.name(),
                            "where",
                                    ImmutableMap.of(
                                            "collective",
                                            collective,
                                            "size",
                                            new ByteSize(size),
                                            "placement",
                                            placement),
                            "min", Numbers.format(value * (1 - SLACK.fraction())))));
        }
        return thresholds;
    }

    /** The keys of the job's configuration that switch the dip checks on. */
    Map<String, Object> dipKeys(List<String> collectives, List<Long> sweep) {
        List<ByteSize> sizes = dipSizes(collectives, sweep);
        Map<String, Object> keys = new LinkedHashMap<>();
        dips.forEach((key, on) -> {
            if (on.orElse(true) && sizes.size() > 1) {
                keys.put(key.equals("verify_bw_dip") ? "bandwidth_dip" : "latency_dip", SLACK);
                keys.put("dip_sizes", sizes);
            }
        });
        return keys;
    }

    private List<ByteSize> dipSizes(List<String> collectives, List<Long> sweep) {
        return sweep.stream()
                .filter(size -> collectives.stream().anyMatch(name -> of(name).containsKey(size)))
                .map(ByteSize::new)
                .toList();
    }

    private SortedMap<Long, Double> of(String collective) {
        return expected.getOrDefault(collective, Collections.emptySortedMap());
    }

    private String family() {
        String model = checks.text("nic_model").orElse("ainic");
        Optional<String> family = FAMILIES.entrySet().stream()
                .filter(known -> model.matches(known.getValue()))
                .map(Map.Entry::getKey)
                .findFirst();
        if (family.isEmpty()) {
            checks.refuse("nic_model", "'" + model + "' is none of " + String.join(", ", FAMILIES.keySet()));
        }
        return family.orElse("ainic");
    }

    private void read(String collective, Section sizes, BiFunction<Section, String, Optional<Double>> value) {
        SortedMap<Long, Double> bySize = new TreeMap<>();
        for (String key : sizes.keys()) {
            Long size = Longs.tryParse(key);
            Optional<Double> bandwidth = size == null || size < 1 ? Optional.empty() : value.apply(sizes, key);
            if (size != null
                    && bandwidth
                            .filter(number -> number > 0 && Double.isFinite(number))
                            .isPresent()) {
                bySize.put(size, bandwidth.orElseThrow());
            } else {
                sizes.refuse(key, "a size in bytes with a bus bandwidth above 0 is expected here");
            }
        }
        if (!bySize.isEmpty()) {
            expected.put(BenchmarkNames.collective(collective), bySize);
        }
    }

    private static Optional<Double> busBw(Section sizes, String size) {
        return sizes.section(size).value("bus_bw", Double.class);
    }
}
