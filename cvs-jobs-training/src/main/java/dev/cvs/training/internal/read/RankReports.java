package dev.cvs.training.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.cvs.Numbers;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import dev.cvs.result.Verdict;
import dev.cvs.training.internal.config.TrainingRules;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.regex.MatchResult;
import java.util.stream.IntStream;

/** What each rank of {@code transformer.py} says of itself: how long it computed, and what the seeded steps gave. */
final class RankReports {
    /** Groups 1 and 2 of both kinds of line. */
    static final String WHO = "node=([\\w.:%-]+) device=(\\d{1,4})";

    /** One GPU, or one rank on a CPU. */
    record Device(String node, int index) {
        Map<String, String> labels() {
            return Map.of(Measurement.DEVICE, Integer.toString(index));
        }

        Finding named(Finding finding) {
            return finding.on(node).labelled(labels());
        }
    }

    /** Devices of one model, with the same software, are twins. */
    private final Map<Device, String> models = new LinkedHashMap<>();

    private final ListMultimap<Device, RunFacts.Stated<String>> checksums = ArrayListMultimap.create();
    private final Multiset<Device> timed = HashMultiset.create();
    private final Map<Device, Measurement> computing = new LinkedHashMap<>();
    private final Map<Device, Measurement> waiting = new LinkedHashMap<>();
    private final Set<Device> expected = new LinkedHashSet<>();
    private Optional<Percent> tolerance = Optional.empty();

    void expect(List<String> nodes, int ranksPerNode, Percent stragglerTolerance) {
        tolerance = Optional.of(stragglerTolerance);
        nodes.forEach(node -> IntStream.range(0, ranksPerNode).forEach(index -> expected.add(new Device(node, index))));
    }

    void checksum(MatchResult match, LogLine line) {
        Device device = device(match);
        models.put(device, match.group(4));
        checksums.put(device, new RunFacts.Stated<>(match.group(3), line));
    }

    void times(MatchResult match, LogLine line) {
        Device device = device(match);
        timed.add(device);
        computing.merge(
                device,
                measured(TrainingMetrics.COMPUTE_TIME, match.group(3), device, line),
                BinaryOperator.maxBy(Comparator.comparingDouble(Measurement::value)));
        waiting.put(device, measured(TrainingMetrics.WAIT_TIME, match.group(4), device, line));
    }

    /** Of a run that was lost, only a wrong result stands, which may be why it was lost. */
    Outcome judge(boolean finished) {
        Outcome.Builder outcome = Outcome.builder();
        Map<String, List<Device>> twins =
                models.keySet().stream().collect(groupingBy(models::get, LinkedHashMap::new, toList()));
        twins.values().stream()
                .flatMap(devices -> Checksums.judge(Maps.toMap(devices, checksums::get)).stream())
                .filter(finding -> finished || finding.verdict() == Verdict.FAIL)
                .forEach(outcome::addFindings);
        if (!finished) {
            return outcome.build();
        }
        for (Device device : Sets.union(expected, models.keySet())) {
            // A saved file may hold several runs, each with two checksums.
            if (!timed.contains(device) || checksums.get(device).size() != 2 * timed.count(device)) {
                outcome.addFindings(device.named(Finding.error(
                        "not-measured", "rank " + device.index + " of this node did not report its results")));
            }
        }
        twins.forEach((model, devices) -> outcome.addAllFindings(stragglers(
                devices.stream().filter(computing::containsKey).toList(),
                tolerance.orElse(TrainingRules.stragglerTolerance(model.startsWith("cpu "))))));
        return outcome.measurements(Iterables.concat(computing.values(), waiting.values()))
                .build();
    }

    /** The quickest twin is the measure, since most may be slow. */
    private List<Finding> stragglers(List<Device> twins, Percent allowed) {
        List<Measurement> times = twins.stream()
                .map(device -> requireNonNull(computing.get(device)))
                .toList();
        double best = times.stream().mapToDouble(Measurement::value).min().orElse(0);
        double limit = best * (1 + allowed.fraction());
        return times.stream()
                .filter(time -> time.value() > limit)
                .map(time -> Finding.fail(
                                "straggler",
                                "it computes a step in " + Numbers.format(time.value(), "s")
                                        + ", and its quickest twin in " + Numbers.format(best, "s")
                                        + ", so the others wait for it")
                        .withValue(time.value(), limit)
                        .about(time))
                .toList();
    }

    private static Device device(MatchResult match) {
        return new Device(match.group(1), Integer.parseInt(match.group(2)));
    }

    private static Measurement measured(Metric metric, String seconds, Device device, LogLine line) {
        return metric.measured(Double.parseDouble(seconds))
                .on(device.node)
                .labelled(device.labels())
                .shownBy(line);
    }
}
