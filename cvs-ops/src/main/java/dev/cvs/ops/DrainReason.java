package dev.cvs.ops;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.internal.shared.LabelText;
import dev.cvs.internal.shared.RetestFacts;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The reason of a drain, such as {@code GPU 5 has 3 uncorrected ECC errors [node:health/gpu] see /var/log/cvs/n1.runs/...}. Slurm is
 * the only memory there is, so the part in brackets says what the node must pass to return.
 */
final class DrainReason {

    /** Stands for a gate that could not run at all. Any pass settles it. */
    private static final String GATE = "gate!";

    private static final String GPU_COUNT = "gpu_count";
    private static final int MAX_MESSAGE_LENGTH = 160;
    private static final Pattern CHECKS = Pattern.compile("[^\\[]*\\[([^\\]]+)]");

    /** A suite and its job, the health check, the metric of a gate, the GPUs that Slurm counts on, and whether it took other nodes. */
    private static final Pattern CHECK = Pattern.compile(
            "(?<job>[^/=#+]+)(?:/(?<check>[^=#+]+))?(?:=(?<metric>[^#+]+))?(?:#(?<gpus>\\d{1,6}))?(?<peers>\\+peers)?");

    private DrainReason() {}

    /** By node, for those whose verdict is among these. The checks of an earlier reason are still owed. */
    static Map<String, String> of(
            RunResult run, Set<Verdict> verdicts, Map<String, String> earlier, Optional<Path> evidence) {
        Map<String, Finding> worst = new HashMap<>();
        SetMultimap<String, String> owed = LinkedHashMultimap.create();
        for (JobResult job : run.jobs()) {
            Set<String> doubted =
                    Maps.filterValues(job.nodes(), Verdict.ERROR::equals).keySet();
            for (Finding finding : Iterables.filter(job.findings(), Finding::blocks)) {
                for (String node : finding.node().map(Set::of).orElse(doubted)) {
                    Finding own = finding.node().isPresent() ? finding : finding.withVerdict(Verdict.ERROR);
                    if (verdicts.contains(own.verdict())) {
                        worst.merge(
                                node,
                                own,
                                (first, next) ->
                                        first.verdict().worst(next.verdict()) == first.verdict() ? first : next);
                        owed.put(node, check(run, job, finding));
                    }
                }
            }
        }
        Map<String, String> reasons = new LinkedHashMap<>();
        for (String node : Iterables.filter(run.nodes().keySet(), worst::containsKey)) {
            String before = earlier.get(node);
            // Nothing tells what such a reason was for, so no later pass may undo it.
            if (before != null && checks(before).isEmpty()) {
                reasons.put(node, before);
                continue;
            }
            Finding finding = requireNonNull(worst.get(node));
            checks(earlier.getOrDefault(node, "")).stream()
                    .filter(check -> !check.equals(GATE))
                    .forEach(check -> owed.put(node, check));
            String message = (finding.verdict() == Verdict.FAIL ? "" : "not checked: ")
                    + CharMatcher.javaIsoControl()
                            .replaceFrom(finding.message(), ' ')
                            .replace('[', '(')
                            .replace(']', ')');
            reasons.put(
                    node,
                    Ascii.truncate(message, MAX_MESSAGE_LENGTH, "...") + " [" + String.join(" ", owed.get(node)) + "]"
                            + evidence.map(folder ->
                                            " see " + folder.toAbsolutePath().normalize())
                                    .orElse(""));
        }
        return reasons;
    }

    /** Why a node that has passed this run may still not return, given the reasons of all that we have drained. */
    static Optional<String> objection(Map<String, String> drained, String node, RunResult run) {
        List<String> checks = checks(requireNonNull(drained.get(node)));
        return checks.isEmpty()
                ? Optional.of("its reason does not say which check it failed; resume it with scontrol")
                : checks.stream()
                        .filter(check -> !check.equals(GATE)
                                && run.jobs().stream()
                                        .noneMatch(job -> settles(run, job, check, node, drained.keySet())))
                        .findFirst()
                        .map(check -> "it was drained for " + check + ", which this run has not put it through");
    }

    private static List<String> checks(String reason) {
        Matcher checks = CHECKS.matcher(reason);
        return checks.lookingAt() ? Splitter.on(' ').splitToList(checks.group(1)) : List.of();
    }

    private static String check(RunResult run, JobResult job, Finding finding) {
        boolean compared = finding.labels().containsKey(Finding.AGAINST)
                // On a single node, an outlier is one among its own devices.
                || (finding.code().equals("outlier")
                        && (job.nodes().size() > 1 || !RetestFacts.company(job).isEmpty()))
                || job.location().isPresent();
        boolean counted = finding.code().equals("gpu-count")
                && finding.metric().isEmpty()
                && finding.limit().isPresent()
                // Other jobs count the GPUs before each launch, and record no number.
                && job.metrics().stream().anyMatch(metric -> metric.name().equals(GPU_COUNT));
        return nameOf(run, job)
                + Optional.ofNullable(finding.labels().get(Finding.CHECK))
                        .map(check -> "/" + LabelText.slug(check))
                        .orElse("")
                + finding.metric()
                        .map(LabelText::slug)
                        .filter(metric -> isGated(job, metric))
                        .map(metric -> "=" + metric)
                        .orElse("")
                + (counted ? "#" + (int) finding.limit().getAsDouble() : "")
                + (compared ? "+peers" : "");
    }

    /** Another suite may have a job of the same name with laxer limits. The same suite with a limit corrected must do. */
    private static String nameOf(RunResult run, JobResult job) {
        return LabelText.slug(run.name()) + ":" + LabelText.slug(job.title());
    }

    private static boolean settles(RunResult run, JobResult job, String check, String node, Set<String> drained) {
        Matcher parts = CHECK.matcher(check);
        return parts.matches()
                && nameOf(run, job).equals(parts.group("job"))
                && job.nodes().get(node) == Verdict.PASS
                && (parts.group("check") == null || hasRun(job, parts.group("check"), node))
                && (parts.group("metric") == null || isGated(job, parts.group("metric")))
                && (parts.group("gpus") == null || hasGpus(job, node, Integer.parseInt(parts.group("gpus"))))
                && (parts.group("peers") == null || hadGoodCompany(run, job, drained));
    }

    private static boolean hasGpus(JobResult job, String node, int count) {
        return job.measurements().stream()
                .anyMatch(value -> value.metric().equals(GPU_COUNT)
                        && value.node().equals(Optional.of(node))
                        && value.value() >= count);
    }

    /** Nodes with one fault look fine beside each other. In a narrowed run, even those that are not drained were picked as suspects. */
    private static boolean hadGoodCompany(RunResult run, JobResult job, Set<String> drained) {
        Set<String> company = run.facts().containsKey(RunResult.ONLY_NODES)
                ? RetestFacts.company(job)
                : Maps.filterValues(job.nodes(), Verdict.PASS::equals).keySet();
        return !run.facts().containsKey(RetestFacts.UNPROVEN_PEERS)
                && 2 * Sets.intersection(company, drained).size() < company.size();
    }

    /** An optional check passes without its tool, and a kernel log may have lost the very message. */
    private static boolean hasRun(JobResult job, String check, String node) {
        return Splitter.on(", ")
                        .splitToStream(job.facts().getOrDefault(ChosenChecks.FACT, ""))
                        .map(LabelText::slug)
                        .anyMatch(check::equals)
                && job.findings().stream()
                        .noneMatch(finding -> (finding.labels().containsKey(ChosenChecks.SKIPPED)
                                        || finding.code().equals("log-lost"))
                                && finding.node().equals(Optional.of(node))
                                && LabelText.slug(finding.labels().getOrDefault(Finding.CHECK, ""))
                                        .equals(check));
    }

    private static boolean isGated(JobResult job, String metric) {
        return job.thresholds().stream()
                .anyMatch(
                        gate -> gate.bounded() && LabelText.slug(gate.metric()).equals(metric));
    }
}
