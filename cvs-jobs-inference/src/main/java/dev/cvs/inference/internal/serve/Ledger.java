package dev.cvs.inference.internal.serve;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.cvs.HostList;
import dev.cvs.inference.internal.plan.Recipe;
import dev.cvs.inference.internal.plan.Site;
import dev.cvs.inference.internal.plan.Task;
import dev.cvs.inference.internal.read.Answers;
import dev.cvs.inference.internal.read.Cause;
import dev.cvs.inference.internal.read.Metrics;
import dev.cvs.inference.internal.read.RequestGate;
import dev.cvs.job.Outcome;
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
final class Ledger {
    /** What a wrong configuration causes as readily as a bad node does. */
    private static final ImmutableSet<String> CIRCUMSTANTIAL = ImmutableSet.of(
            RequestGate.NONE_COMPLETED,
            RequestGate.SHORT_OUTPUT,
            RequestGate.FAILED_REQUESTS,
            Answers.EMPTY,
            Answers.JUNK);

    /** A task's measurements, and whether nothing stood against it. */
    record Page(Task task, List<Measurement> measurements, boolean passed) {
        OptionalDouble valueOf(String metric) {
            return measurements.stream()
                    .filter(value -> value.metric().equals(metric))
                    .mapToDouble(Measurement::value)
                    .findAny();
        }
    }

    private final Recipe recipe;
    private final List<Site> sites;
    private final ListMultimap<Site, Page> pages = ArrayListMultimap.create();
    private final ListMultimap<Site, ServerFault> faults = ArrayListMultimap.create();
    private final SetMultimap<String, String> facts = LinkedHashMultimap.create();

    Ledger(Recipe recipe, List<Site> sites) {
        this.recipe = recipe;
        this.sites = sites;
    }

    /** The finding, naming the site's node if it has just one and the finding names none. */
    Finding placed(Site site, Finding finding) {
        return finding.node().or(() -> soleNode(site)).map(finding::on).orElse(finding);
    }

    void facts(Map<String, String> more) {
        more.forEach(facts::put);
    }

    void note(Site site, Finding finding) {
        faults.put(site, ServerFault.certain(finding.labelled(labels(site))));
    }

    /** Once a server is lost, what its client then complained of is no news. */
    void enter(Site site, Task task, Outcome seen, Optional<ServerFault> loss) {
        List<ServerFault> found = new ArrayList<>(loss.stream().toList());
        for (Finding finding : loss.isPresent() ? List.<Finding>of() : seen.findings()) {
            Finding named = finding.code().equals(Finding.TIMEOUT) ? finding : placed(site, finding);
            found.add(
                    CIRCUMSTANTIAL.contains(finding.code())
                            ? ServerFault.suspected(named)
                            : ServerFault.certain(named));
        }
        found.forEach(fault -> faults.put(
                site,
                new ServerFault(
                        fault.finding().labelled(task.labels()).labelled(labels(site)), fault.circumstantial())));
        List<Measurement> measurements = seen.measurements().stream()
                .filter(value -> loss.isEmpty()
                        || Set.of(Metrics.COMPLETED.name(), Metrics.FAILED.name())
                                .contains(value.metric()))
                .map(value -> value.labelled(task.labels()))
                .toList();
        pages.put(
                site,
                new Page(
                        task,
                        measurements,
                        found.stream().noneMatch(fault -> fault.finding().blocks())));
        facts(seen.facts());
    }

    boolean passedLast(Site site) {
        List<Page> own = pages.get(site);
        return !own.isEmpty() && own.get(own.size() - 1).passed();
    }

    Outcome outcome(List<String> nodes, List<Threshold> thresholds) {
        Outcome.Builder outcome = Outcome.builder();
        List<Measurement> measurements = new ArrayList<>();
        boolean someoneCoped = sites.stream().anyMatch(this::clean);
        for (Site site : sites) {
            faults.get(site)
                    .forEach(fault -> outcome.addFindings(
                            fault.circumstantial() && !someoneCoped ? unproven(fault.finding()) : fault.finding()));
            Outcome capacity = Capacity.of(recipe.config().latencyLimits(), pages.get(site));
            capacity.findings()
                    .forEach(
                            finding -> outcome.addFindings(placed(site, finding).labelled(labels(site))));
            Stream.concat(
                            pages.get(site).stream().flatMap(page -> page.measurements().stream()),
                            capacity.measurements().stream())
                    .forEach(value -> measurements.add(
                            soleNode(site).map(value::on).orElse(value).labelled(labels(site))));
        }
        List<Site> own = recipe.external() ? List.of() : sites;
        Set<String> idle = new LinkedHashSet<>(nodes);
        own.forEach(site -> site.names().forEach(idle::remove));
        own.stream().filter(this::clean).forEach(site -> outcome.addAllChecked(site.names()));
        return outcome.addAllFindings(unjudged(new GateCoverage(thresholds, measurements)))
                .measurements(Metrics.headlinesFirst(measurements))
                .skipped(idle)
                .facts(Maps.transformValues(facts.asMap(), values -> String.join(", ", values)))
                .build();
    }

    /** A model that leaves no room for its cache on any server has been given the wrong sizes. */
    private static Finding unproven(Finding finding) {
        return finding.code().equals(Cause.KV_CACHE.code()) ? finding.withVerdict(Verdict.ERROR) : finding.onNobody();
    }

    private List<Finding> unjudged(GateCoverage coverage) {
        List<Finding> findings = new ArrayList<>(coverage.ungatedEvaluations());
        List<Metric> declared = recipe.metrics();
        for (Site site : sites) {
            for (Page page : pages.get(site)) {
                coverage.gaps(page, labels(site), declared).forEach(gap -> findings.add(placed(site, gap)));
            }
        }
        return findings;
    }

    /** Whether it passed every task. */
    private boolean clean(Site site) {
        return pages.get(site).size() == Task.all(recipe.config()).size()
                && faults.get(site).stream().noneMatch(fault -> fault.finding().blocks());
    }

    private Optional<String> soleNode(Site site) {
        return site.nodes().size() == 1 && !recipe.external()
                ? Optional.of(site.head().name())
                : Optional.empty();
    }

    private Map<String, String> labels(Site site) {
        return sites.size() > 1 && site.nodes().size() > 1
                ? Map.of(Metrics.SERVER, HostList.fold(site.names()))
                : Map.of();
    }
}
