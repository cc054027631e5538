package dev.cvs.inference.internal.serve;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.config.ServerTask;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.plan.ServerRecipe;
import dev.cvs.inference.internal.read.AnswerAudit;
import dev.cvs.inference.internal.read.RequestGate;
import dev.cvs.internal.shared.HostList;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;

/** What each task showed of each server, and who is to blame for what. */
final class ServingResults {
    /** What a wrong configuration causes as readily as a bad node does. */
    private static final ImmutableSet<String> CIRCUMSTANTIAL = ImmutableSet.of(
            RequestGate.NONE_COMPLETED,
            RequestGate.SHORT_OUTPUT,
            RequestGate.FAILED_REQUESTS,
            AnswerAudit.EMPTY,
            AnswerAudit.JUNK);

    /** A task's measurements, and whether nothing stood against it. */
    record TaskResult(ServerTask task, List<Measurement> measurements, boolean passed) {
        OptionalDouble valueOf(String metric) {
            return measurements.stream()
                    .filter(value -> value.metric().equals(metric))
                    .mapToDouble(Measurement::value)
                    .findAny();
        }
    }

    private final ServerRecipe recipe;
    private final List<ServerPlacement> placements;
    private final ListMultimap<ServerPlacement, TaskResult> taskResults = ArrayListMultimap.create();
    private final ListMultimap<ServerPlacement, ServerFault> faults = ArrayListMultimap.create();
    private final SetMultimap<String, String> facts = LinkedHashMultimap.create();

    ServingResults(ServerRecipe recipe, List<ServerPlacement> placements) {
        this.recipe = recipe;
        this.placements = placements;
    }

    /** The finding, naming the placement's node if it has just one and the finding names none. */
    Finding placed(ServerPlacement placement, Finding finding) {
        return finding.node().or(() -> soleNode(placement)).map(finding::on).orElse(finding);
    }

    void facts(Map<String, String> more) {
        more.forEach(facts::put);
    }

    void note(ServerPlacement placement, Finding finding) {
        faults.put(placement, ServerFault.certain(finding.labelled(labels(placement))));
    }

    /** Once a server is lost, what its client then complained of is no news. */
    void enter(ServerPlacement placement, ServerTask task, Outcome seen, Optional<ServerFault> loss) {
        List<ServerFault> found = new ArrayList<>(loss.stream().toList());
        for (Finding finding : loss.isPresent() ? List.<Finding>of() : seen.findings()) {
            Finding named = finding.code().equals(Finding.TIMEOUT) ? finding : placed(placement, finding);
            found.add(
                    CIRCUMSTANTIAL.contains(finding.code())
                            ? ServerFault.suspected(named)
                            : ServerFault.certain(named));
        }
        found.forEach(fault -> faults.put(
                placement,
                new ServerFault(
                        fault.finding().labelled(task.labels()).labelled(labels(placement)), fault.circumstantial())));
        List<Measurement> measurements = seen.measurements().stream()
                .filter(value -> loss.isEmpty()
                        || Set.of(InferenceMetrics.COMPLETED.name(), InferenceMetrics.FAILED.name())
                                .contains(value.metric()))
                .map(value -> value.labelled(task.labels()))
                .toList();
        taskResults.put(
                placement,
                new TaskResult(
                        task,
                        measurements,
                        found.stream().noneMatch(fault -> fault.finding().blocks())));
        facts(seen.facts());
    }

    boolean passedLast(ServerPlacement placement) {
        List<TaskResult> own = taskResults.get(placement);
        return !own.isEmpty() && own.get(own.size() - 1).passed();
    }

    Outcome outcome(List<String> nodes, List<Threshold> thresholds) {
        Outcome.Builder outcome = Outcome.builder();
        List<Measurement> measurements = new ArrayList<>();
        boolean someoneCoped = placements.stream().anyMatch(this::clean);
        for (ServerPlacement placement : placements) {
            faults.get(placement)
                    .forEach(fault -> outcome.addFindings(
                            fault.circumstantial() && !someoneCoped ? unproven(fault.finding()) : fault.finding()));
            Outcome capacity = SustainedLoads.of(recipe.config().latencyLimits(), taskResults.get(placement));
            capacity.findings()
                    .forEach(finding ->
                            outcome.addFindings(placed(placement, finding).labelled(labels(placement))));
            Stream.concat(
                            taskResults.get(placement).stream().flatMap(result -> result.measurements().stream()),
                            capacity.measurements().stream())
                    .forEach(value -> measurements.add(
                            soleNode(placement).map(value::on).orElse(value).labelled(labels(placement))));
        }
        List<ServerPlacement> own = recipe.external() ? List.of() : placements;
        Set<String> idle = new LinkedHashSet<>(nodes);
        own.forEach(placement -> placement.names().forEach(idle::remove));
        own.stream().filter(this::clean).forEach(placement -> outcome.addAllChecked(placement.names()));
        return outcome.addAllFindings(unjudged(new GateCoverage(thresholds, measurements)))
                .measurements(InferenceMetrics.headlinesFirst(measurements))
                .skipped(idle)
                .facts(Maps.transformValues(facts.asMap(), values -> String.join(", ", values)))
                .build();
    }

    /** A model that finds no GPU, or no room for its cache, on any server has been set up wrongly. */
    private static Finding unproven(Finding finding) {
        return Set.of(FailureCause.KV_CACHE.code, FailureCause.NO_GPU.code).contains(finding.code())
                ? finding.withVerdict(Verdict.ERROR)
                : finding.onNobody();
    }

    private List<Finding> unjudged(GateCoverage coverage) {
        List<Finding> findings = new ArrayList<>(coverage.ungatedEvaluations());
        List<Metric> declared = recipe.metrics();
        for (ServerPlacement placement : placements) {
            for (TaskResult result : taskResults.get(placement)) {
                coverage.gaps(result, labels(placement), declared).forEach(gap -> findings.add(placed(placement, gap)));
            }
        }
        return findings;
    }

    /** Whether it passed every task. */
    private boolean clean(ServerPlacement placement) {
        return taskResults.get(placement).size()
                        == ServerTask.all(recipe.config()).size()
                && faults.get(placement).stream()
                        .noneMatch(fault -> fault.finding().blocks());
    }

    private Optional<String> soleNode(ServerPlacement placement) {
        return placement.nodes().size() == 1 && !recipe.external()
                ? Optional.of(placement.head().name())
                : Optional.empty();
    }

    private Map<String, String> labels(ServerPlacement placement) {
        return placements.size() > 1 && placement.nodes().size() > 1
                ? Map.of(InferenceMetrics.SERVER, HostList.fold(placement.names()))
                : Map.of();
    }
}
