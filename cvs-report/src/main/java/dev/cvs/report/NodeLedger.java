package dev.cvs.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.internal.shared.PartDetails;
import dev.cvs.result.Finding;
import dev.cvs.result.Inventory;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps one node's failures, and the serial numbers of the parts that they were about. */
final class NodeLedger {

    /** Stands for all parts, when the server itself is another. */
    static final String WHOLE = "";

    /** Of those tried on the first half of a public fault trace, this one foretold the next faults best. */
    private static final Duration HALF_LIFE = Duration.ofDays(14);

    /** What one run saw of a node. */
    record Sight(Verdict verdict, List<Finding> faults, List<Inventory.Part> parts) {}

    /** The streak counts the runs in a row that the node had failed by then, and the devices are those not yet replaced. */
    private record Entry(History.Event event, int streak, Set<String> devices) {}

    private final String node;
    private final List<Entry> entries = new ArrayList<>();
    private final Map<String, String> serials = new HashMap<>();
    private Verdict latest = Verdict.SKIPPED;
    private int runs;
    private int errors;
    private int streak;

    NodeLedger(String node) {
        this.node = node;
    }

    static Map<String, Sight> byNode(RunResult run) {
        Map<String, Sight> sights = Maps.toMap(
                run.nodes().keySet(),
                node -> new Sight(requireNonNull(run.nodes().get(node)), new ArrayList<>(), new ArrayList<>()));
        for (JobResult job : run.jobs()) {
            job.findings().stream()
                    .filter(finding -> finding.verdict() == Verdict.FAIL)
                    .forEach(fault -> fault.node()
                            .map(sights::get)
                            .ifPresent(sight -> sight.faults().add(fault)));
            job.inventory()
                    .forEach((node, own) -> Optional.ofNullable(sights.get(node))
                            .ifPresent(sight -> sight.parts().addAll(own.parts())));
        }
        return sights;
    }

    /** Whether a finding or a measurement with this device label is about a part that goes by one of these names. */
    static boolean isAmong(String device, Set<String> names) {
        return names.contains(WHOLE) || names.contains(device) || names.contains(device.replaceFirst("[./:]\\d$", ""));
    }

    /** Takes the next run, and returns the names of the parts that are others than before. */
    Set<String> add(Sight sight, Instant time, String folder) {
        Set<String> replaced = new HashSet<>();
        for (Inventory.Part part : sight.parts()) {
            part.serial().ifPresent(serial -> {
                // GPUs are numbered anew when one is lost, but their addresses stay.
                String before = serials.put(
                        part.kind() + " " + part.detail(PartDetails.ADDRESS).orElse(part.name()), serial);
                if (before != null && !before.equals(serial)) {
                    replaced.addAll(namesOf(part));
                    String message =
                            part.name() + " was replaced: its serial number was " + before + ", and is " + serial;
                    entries.add(
                            new Entry(new History.Event(time, "replaced", message, false, folder), 0, new HashSet<>()));
                }
            });
        }
        if (!replaced.isEmpty()) {
            entries.forEach(entry -> entry.devices().removeIf(device -> isAmong(device, replaced)));
            streak = 0;
        }
        runs++;
        latest = sight.verdict();
        errors += latest == Verdict.ERROR ? 1 : 0;
        streak = latest == Verdict.PASS ? 0 : streak;
        if (latest == Verdict.FAIL) {
            Finding first =
                    sight.faults().stream().findFirst().orElse(Finding.fail("unknown", "the result does not say why"));
            entries.add(new Entry(
                    new History.Event(time, first.code(), first.message(), true, folder),
                    ++streak,
                    (sight.faults().isEmpty() ? Stream.of(first) : sight.faults().stream())
                            .map(fault -> fault.labels().getOrDefault(Measurement.DEVICE, node))
                            .collect(toCollection(HashSet::new))));
        }
        return replaced;
    }

    private static List<String> namesOf(Inventory.Part part) {
        return part.kind().equals(Inventory.Part.HOST)
                ? List.of(WHOLE)
                : List.of(
                        part.name(),
                        part.name().replaceFirst("/.*", ""),
                        part.detail(PartDetails.ADDRESS).orElse(part.name()));
    }

    /** A gate finds one fault again every few minutes, so the nth failure in a row counts one nth. */
    History.NodeRecord record(Instant now) {
        List<Entry> standing =
                entries.stream().filter(entry -> !entry.devices().isEmpty()).toList();
        double score = standing.stream()
                .mapToDouble(entry -> Math.pow(
                                0.5,
                                (double) Duration.between(entry.event().time(), now)
                                                .toMillis()
                                        / HALF_LIFE.toMillis())
                        / entry.streak())
                .sum();
        return new History.NodeRecord(
                node, standing.size(), errors, runs, score, latest, Lists.transform(entries, entry -> {
                    History.Event event = entry.event();
                    return new History.Event(
                            event.time(),
                            event.code(),
                            event.message(),
                            !entry.devices().isEmpty(),
                            event.run());
                }));
    }
}
