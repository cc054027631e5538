package dev.cvs.burnin.internal.translate;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import dev.cvs.ByteSize;
import dev.cvs.Numbers;
import dev.cvs.burnin.internal.perftest.PerftestReader;
import dev.cvs.internal.shared.Durations;
import dev.cvs.translate.Section;
import dev.cvs.translate.Translator;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Translates ROCm CVS's {@code ibperf} configuration into a job for each of its tests. */
public record RocmIbperf() implements Translator {
    private static final ImmutableList<String> USUAL_TESTS =
            ImmutableList.of("ib_write_bw", "ib_read_bw", "ib_send_bw", "ib_write_lat", "ib_send_lat");

    /** The ring and the retests that one slow rail takes. */
    private static final int ROUNDS = 6;

    private static final int SETUP_SECONDS = 30;

    /** The queue pairs are 0 for a latency. */
    private record Limit(long size, long queuePairs, double value) {}

    @Override
    public boolean recognizes(Section file) {
        return file.keys().contains("ibperf");
    }

    @Override
    public List<Map<String, Object>> jobs(Section file, List<String> nodes) {
        Section ibperf = file.section("ibperf");
        ibperf.drop("install_perf_package", "perftest has to be installed already");
        ListMultimap<String, Limit> limits = limits(ibperf);
        Set<String> tests = new LinkedHashSet<>(ibperf.texts("ib_bw_test_list"));
        tests.addAll(ibperf.texts("ib_lat_test_list"));
        if (tests.isEmpty()) {
            tests.addAll(USUAL_TESTS);
        }
        tests.addAll(limits.keySet());
        return tests.stream().map(test -> job(ibperf, test, limits.get(test))).toList();
    }

    private static Map<String, Object> job(Section ibperf, String test, List<Limit> limits) {
        boolean latency = test.endsWith("_lat");
        int seconds = ibperf.value("duration", Integer.class).orElse(30);
        Set<Long> sizes = swept(ibperf, "msg_size_list", test, Lists.transform(limits, Limit::size));
        Map<String, Object> config = new LinkedHashMap<>(ImmutableMap.of(
                "tests", test, "sizes", sizes.stream().map(ByteSize::new).toList(), "gpu_memory", "rocm"));
        long cases = Math.max(1, sizes.size());
        if (!latency) {
            Set<Long> queuePairs = swept(ibperf, "qp_count_list", test, Lists.transform(limits, Limit::queuePairs));
            config.putAll(ImmutableMap.of(
                    "queue_pairs", List.copyOf(queuePairs), "duration", seconds + "s", "bidirectional", true));
            cases *= Math.max(1, queuePairs.size());
        }
        ibperf.text("install_dir").ifPresent(folder -> config.put("bin_dir", RocmHealth.below(folder, "perftest/bin")));
        ibperf.value("gid_index", Integer.class).ifPresent(index -> config.put("gid_index", index));
        ibperf.value("port_no", Integer.class).ifPresent(port -> config.put("port", port));
        return ImmutableMap.of(
                "name", test,
                "type", "perftest",
                "timeout", Durations.format(Duration.ofSeconds(cases * ROUNDS * (seconds + SETUP_SECONDS))),
                "watch", List.of("kernel-log"),
                "env",
                        RocmHealth.libraries(
                                ibperf.text("rocm_dir").map(folder -> RocmHealth.below(folder, "lib")).stream()),
                "config", config,
                "thresholds",
                        limits.stream().map(limit -> threshold(limit, latency)).toList());
    }

    private static Map<String, Object> threshold(Limit limit, boolean latency) {
        ByteSize size = new ByteSize(limit.size());
        String bound = Numbers.format(limit.value());
        return latency
                ? ImmutableMap.of("metric", PerftestReader.LATENCY.name(), "where", Map.of("size", size), "max", bound)
                : ImmutableMap.of(
                        "metric",
                        PerftestReader.BANDWIDTH.name(),
                        "where",
                        ImmutableMap.of("size", size, "queue_pairs", limit.queuePairs()),
                        "min",
                        bound);
    }

    /** A limit for something that the list leaves out could never be enforced, so that is run too. */
    private static Set<Long> swept(Section ibperf, String key, String test, List<Long> limited) {
        Set<Long> values = new TreeSet<>();
        ibperf.texts(key).forEach(text -> count(ibperf, key, text).ifPresent(values::add));
        for (long value : limited) {
            if (values.add(value)) {
                ibperf.warn(key, test + " also runs with " + value + ", for which it has a limit");
            }
        }
        return values;
    }

    private static ListMultimap<String, Limit> limits(Section ibperf) {
        ListMultimap<String, Limit> limits = LinkedListMultimap.create();
        if (!ibperf.value("verify_bw", Boolean.class).orElse(false)) {
            ibperf.drop("expected_results", "verify_bw is off");
            return limits;
        }
        Section expected = ibperf.section("expected_results");
        for (String test : expected.keys()) {
            Section sizes = expected.section(test);
            for (String key : sizes.keys()) {
                count(sizes, key, key)
                        .ifPresent(size -> limits.putAll(test, limitsOf(sizes, key, size, test.endsWith("_lat"))));
            }
        }
        if (limits.isEmpty()) {
            ibperf.refuse("verify_bw", "it is on, but expected_results holds no limit");
        }
        return limits;
    }

    private static List<Limit> limitsOf(Section sizes, String key, long size, boolean latency) {
        if (latency) {
            return RocmHealth.limit(sizes, key).map(value -> new Limit(size, 0, value)).stream()
                    .toList();
        }
        Section counts = sizes.section(key);
        return counts.keys().stream()
                .flatMap(name -> count(counts, name, name)
                        .flatMap(count -> RocmHealth.limit(counts, name).map(value -> new Limit(size, count, value)))
                        .stream())
                .toList();
    }

    private static Optional<Long> count(Section section, String key, String text) {
        Optional<Long> count = Optional.ofNullable(Longs.tryParse(text)).filter(value -> value > 0);
        if (count.isEmpty()) {
            section.refuse(key, "'" + text + "' is not a whole number above 0");
        }
        return count;
    }
}
