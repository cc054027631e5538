package dev.cvs.report;

import dev.cvs.ConfigException;
import dev.cvs.report.internal.HtmlPages;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What run folders say of the nodes over time, as {@code cvs history} shows it. It reads one result at a time, and keeps little of each.
 *
 * @param runs how many runs were read; one that was given twice counts once
 * @param nodes the most suspect first
 * @param drifts the largest first
 * @param unreadable why results were left out
 */
public record History(int runs, List<NodeRecord> nodes, List<Drift> drifts, List<String> unreadable) {

    /** Copies the lists. */
    public History {
        nodes = List.copyOf(nodes);
        drifts = List.copyOf(drifts);
        unreadable = List.copyOf(unreadable);
    }

    /**
     * One node's record.
     *
     * @param node its name
     * @param failures the runs that it failed, apart from those of parts that have been replaced since
     * @param errors the runs that could not check it
     * @param runs the runs that it was in
     * @param score the failures, of which each counts half as much for every 14 days before the latest run
     * @param latest its verdict in the latest of its runs
     * @param events its failures and replaced parts, the oldest first
     */
    public record NodeRecord(
            String node, int failures, int errors, int runs, double score, Verdict latest, List<Event> events) {
        /** Copies the list. */
        public NodeRecord {
            events = List.copyOf(events);
        }
    }

    /**
     * Something that happened to a node.
     *
     * @param time when the run began
     * @param code that of the run's first fault, or {@code replaced}
     * @param message what happened
     * @param counts whether it is a failure that still stands against the node
     * @param run the run's folder
     */
    public record Event(Instant time, String code, String message, boolean counts, String run) {}

    /**
     * A value that has become worse from the first runs to the latest.
     *
     * @param node its node; empty if it is of a job's nodes together
     * @param job the job's name and labels
     * @param metric the metric's name and labels
     * @param unit the metric's unit
     * @param from the median of its first runs
     * @param to the median of its latest runs
     */
    public record Drift(String node, String job, String metric, String unit, double from, double to) {
        /** The change as a share of what it was, such as -0.1. */
        public double change() {
            return (to - from) / Math.abs(from);
        }
    }

    /**
     * Reads result documents, run folders, and folders that hold run folders.
     *
     * @throws ConfigException if a path does not exist, or no result can be read
     */
    public static History of(List<Path> paths) {
        RunArchive archive = new RunArchive(paths);
        Map<String, NodeLedger> ledgers = new LinkedHashMap<>();
        DriftWatch drift = new DriftWatch();
        Instant latest = archive.forEachRun((folder, run) -> {
            NodeLedger.byNode(run).forEach((node, sight) -> {
                Set<String> replaced =
                        ledgers.computeIfAbsent(node, NodeLedger::new).add(sight, run.started(), folder);
                drift.forget(node, replaced);
            });
            drift.add(run);
        });
        return new History(
                archive.count(),
                ledgers.values().stream()
                        .map(ledger -> ledger.record(latest))
                        .sorted(Comparator.comparingDouble(NodeRecord::score)
                                .thenComparingInt(NodeRecord::errors)
                                .reversed())
                        .toList(),
                drift.drifts(),
                archive.unreadable());
    }

    /**
     * The part that is about one node.
     *
     * @throws ConfigException if no run had it
     */
    public History only(String node) {
        List<NodeRecord> own =
                nodes.stream().filter(record -> record.node().equals(node)).toList();
        if (own.isEmpty()) {
            throw new ConfigException("no run has the node '" + node + "'");
        }
        return new History(
                runs,
                own,
                drifts.stream().filter(drift -> drift.node().equals(node)).toList(),
                unreadable);
    }

    /** One sentence that sums it up. */
    public String headline() {
        long failing = nodes.stream().filter(node -> node.failures() > 0).count();
        return "In " + runs + (runs == 1 ? " run, " : " runs, ") + failing + " of " + nodes.size()
                + " nodes failed, and " + drifts.size() + (drifts.size() == 1 ? " value drifts." : " values drift.");
    }

    /** A page that needs no other file. */
    public String toHtml() {
        return HtmlPages.render("history.jte", this);
    }
}
