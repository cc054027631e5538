package dev.cvs.health.internal;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.RunClock;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.SlowDevices;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Inventory;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gathers what the checks find, on all nodes of a job or in one saved file. */
final class CheckResults {
    private final HealthConfig config;
    private final List<String> optional;
    private final Outcome.Builder outcome = Outcome.builder();
    private final ListMultimap<Optional<String>, Measurement> measuredByNode = ArrayListMultimap.create();
    private final ListMultimap<String, Inventory.Part> parts = LinkedListMultimap.create();
    private final FleetComparison comparison = new FleetComparison();

    CheckResults(HealthConfig config, List<String> optional) {
        this.config = config;
        this.optional = optional;
    }

    /** Runs the checks in one round trip, and returns the nodes that gave no readings. */
    @CanIgnoreReturnValue
    Set<String> run(Map<Check, List<Probe>> probes, Function<Command, List<ExecResult>> exec, RunClock clock) {
        List<String> logNames = new ArrayList<>();
        probes.forEach((check, own) -> own.forEach(probe ->
                logNames.add(probe.name().equals(check.name()) ? probe.name() : check.name() + "." + probe.name())));
        Set<String> silent = new HashSet<>();
        new ProbeRound(probes.values().stream().flatMap(List::stream).toList(), logNames, config.checkTimeout())
                .run(exec, clock, config.sudo())
                .forEach(answer -> answer.trouble()
                        .ifPresentOrElse(
                                trouble -> {
                                    add(trouble);
                                    silent.add(answer.node());
                                },
                                () -> take(answer, probes)));
        return silent;
    }

    private void take(ProbeRound.Answer answer, Map<Check, List<Probe>> probes) {
        outcome.putAllFiles(answer.logs());
        int first = 0;
        for (Map.Entry<Check, List<Probe>> own : probes.entrySet()) {
            int end = first + own.getValue().size();
            Check check = own.getKey();
            inspect(check, Optional.of(answer.node()), answer.readings().subList(first, end), check::judge);
            first = end;
        }
    }

    void add(Finding finding) {
        outcome.addFindings(finding);
    }

    /** Lets a check judge a node, or a file if there is no node. */
    void inspect(Check check, Optional<String> node, List<ProbeReading> readings, Consumer<Inspection> judge) {
        Visit visit = new Visit(check, node, readings);
        try {
            judge.accept(visit);
        } catch (UnreadableOutputException e) {
            visit.report(e.finding());
        } catch (RuntimeException e) {
            visit.report(Finding.error("exception", "the check failed: " + e)
                    .labelled(Map.of("exception", e.getClass().getName())));
        }
        if (visit.sawSomething) {
            node.ifPresent(outcome::addChecked);
        } else if (!visit.explained) {
            visit.report(Finding.error("not-measured", "the check saw nothing"));
        }
    }

    /** Holds the rates of GPUs of one model to each other, unless they have a limit. A CPU has no model here. */
    void compareRates(List<Threshold> thresholds) {
        if (config.gpuCompute().stream().allMatch(own -> own.minTflops().isEmpty())) {
            Maps.filterKeys(comparison.nodesByValue("torch-gpu-model"), models -> !models.contains(", "))
                    .values()
                    .stream()
                    .map(twins -> twins.stream()
                            .flatMap(node -> measuredByNode.get(Optional.of(node)).stream())
                            .toList())
                    .flatMap(values ->
                            SlowDevices.among(values, Set.of("gpu_matmul", "gpu_memory_bandwidth"), thresholds)
                                    .stream())
                    .forEach(finding -> add(tempered(finding)));
        }
    }

    Outcome outcome() {
        Outcome own = outcome.build();
        List<Finding> all = ImmutableList.copyOf(Iterables.concat(
                own.findings(), Lists.transform(comparison.oddOnesOut(), odd -> tempered(odd.againstPeers()))));
        Function<Finding, List<Object>> subject = finding -> List.of(
                finding.node(),
                finding.code(),
                Maps.filterKeys(finding.labels(), label -> !label.equals(Finding.AGAINST)));
        Set<List<Object>> proven = all.stream()
                .filter(finding ->
                        finding.verdict() == Verdict.FAIL && finding.code().equals("rdma-port"))
                .map(subject)
                .collect(toSet());
        return Outcome.builder()
                .from(own)
                // The other nodes may settle what a port's twins left in doubt.
                .findings(Iterables.filter(
                        all, finding -> finding.verdict() != Verdict.ERROR || !proven.contains(subject.apply(finding))))
                .facts(comparison.facts())
                .inventory(Maps.transformValues(Multimaps.asMap(parts), Inventory::new))
                .build();
    }

    private Finding tempered(Finding finding) {
        return finding.blocks() && config.tolerate().contains(finding.code())
                ? finding.withVerdict(Verdict.PASS).withMessage(finding.message() + " (tolerated)")
                : finding;
    }

    private final class Visit implements Inspection {
        private final Check check;
        private final Optional<String> node;
        private final List<ProbeReading> readings;
        private boolean sawSomething;
        private boolean explained;

        Visit(Check check, Optional<String> node, List<ProbeReading> readings) {
            this.check = check;
            this.node = node;
            this.readings = readings;
        }

        @Override
        public HealthConfig config() {
            return config;
        }

        @Override
        public ProbeReading reading(String probe) {
            return readings.stream()
                    .filter(reading -> reading.probe().equals(probe))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("there is no probe '" + probe + "'"));
        }

        @Override
        public Optional<List<LogLine>> output(String probe) {
            ProbeReading reading = reading(probe);
            if (reading.succeeded()) {
                return Optional.of(reading.lines());
            }
            if (reading.unavailable()) {
                unavailable(reading.explain());
            } else if (reading.hung()) {
                report(Finding.fail("hung", reading.explain()));
            } else {
                report(Finding.error("tool-failed", reading.explain())
                        .shownBy(reading.lastWords().orElse(null)));
            }
            return Optional.empty();
        }

        @Override
        public void measure(Measurement measurement) {
            sawSomething = true;
            Measurement own = node.map(measurement::on).orElse(measurement);
            measuredByNode.put(node, own);
            outcome.addMeasurements(own);
        }

        @Override
        public List<Measurement> measured(String metric) {
            return measuredByNode.get(node).stream()
                    .filter(measurement -> measurement.metric().equals(metric))
                    .toList();
        }

        @Override
        public void confirm() {
            sawSomething = true;
        }

        @Override
        public void report(Finding finding) {
            explained |= finding.blocks();
            add(tempered(node.map(finding::on).orElse(finding).labelled(Map.of(Finding.CHECK, check.name()))));
        }

        @Override
        public void unavailable(String why) {
            explained = true;
            report(optional.contains(check.name()) ? ChosenChecks.skipped(why) : Finding.error("missing-tool", why));
        }

        @Override
        public void part(Inventory.Part part) {
            node.ifPresent(own -> parts.put(own, part));
        }

        @Override
        public void fact(String name, String value) {
            comparison.note(name, node.orElse(""), value);
        }

        @Override
        public void expect(String name, String value, Optional<String> expected, @Nullable LogLine evidence) {
            confirm();
            fact(name, value);
            if (expected.isEmpty()) {
                node.ifPresent(own ->
                        comparison.compare(name, new FleetComparison.Sample(check.name(), own, value, evidence)));
            } else if (!expected.get().equals(value)) {
                report(Finding.fail(name, name + " is " + value + ", not " + expected.get())
                        .shownBy(evidence));
            }
        }

        @Override
        public void compare(String name, String value) {
            node.ifPresent(own -> comparison.compare(name, new FleetComparison.Sample(check.name(), own, value, null)));
        }

        @Override
        public void compareWithBest(String name, String value, Measurement standing) {
            node.ifPresent(own -> comparison.compareWithBest(
                    name, new FleetComparison.Ranked(check.name(), value, standing.on(own), standing.value())));
        }

        @Override
        public void compareNear(String name, Measurement value, Percent tolerance) {
            boolean moreIsBetter = check.metrics().stream()
                    .anyMatch(
                            metric -> metric.name().equals(value.metric()) && metric.better() == Metric.Better.HIGHER);
            node.ifPresent(own -> comparison.compareNear(
                    name, new FleetComparison.Quantity(check.name(), value.on(own), tolerance, moreIsBetter)));
        }
    }
}
