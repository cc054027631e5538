package dev.cvs.ops;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.internal.shared.LabelText;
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
 * The reason of a drain, such as {@code GPU 5 has 3 uncorrected ECC errors [health/gpu] see /var/log/cvs/n1.runs/...}. Slurm is
 * the only memory there is, so the part in brackets says what the node must pass to return.
 */
final class DrainReason {

    /** Stands for a gate that could not run at all. Any pass settles it. */
    private static final String GATE = "gate!";

    private static final int MAX_MESSAGE_LENGTH = 160;
    private static final Pattern CHECKS = Pattern.compile("[^\\[]*\\[([^\\]]+)]");

    /** A job, its health check, the metric of its gate, and whether it took other nodes. */
    private static final Pattern CHECK = Pattern.compile("([^/=+]+)(?:/([^=+]+))?(?:=([^+]+))?(\\+peers)?");

    private static final int MIN_TO_COMPARE = 3;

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
                        owed.put(node, check(job, finding));
                    }
                }
            }
        }
        Map<String, String> reasons = new LinkedHashMap<>();
        for (String node : Iterables.filter(run.nodes().keySet(), worst::containsKey)) {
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

    /** Why a node that has passed this run may still not return from a drain with that reason. */
    static Optional<String> objection(String reason, String node, RunResult run) {
        List<String> checks = checks(reason);
        return checks.isEmpty()
                ? Optional.of("its reason does not say which check it failed; resume it with scontrol")
                : checks.stream()
                        .filter(check ->
                                !check.equals(GATE) && run.jobs().stream().noneMatch(job -> settles(job, check, node)))
                        .findFirst()
                        .map(check -> "it was drained for " + check + ", which this run has not put it through");
    }

    private static List<String> checks(String reason) {
        Matcher checks = CHECKS.matcher(reason);
        return checks.lookingAt() ? Splitter.on(' ').splitToList(checks.group(1)) : List.of();
    }

    private static String check(JobResult job, Finding finding) {
        boolean compared =
                finding.labels().containsKey(Finding.AGAINST) || job.location().isPresent();
        return LabelText.slug(job.title())
                + Optional.ofNullable(finding.labels().get("check"))
                        .map(check -> "/" + LabelText.slug(check))
                        .orElse("")
                + finding.metric()
                        .filter(metric -> isGated(job, LabelText.slug(metric)))
                        .map(metric -> "=" + LabelText.slug(metric))
                        .orElse("")
                + (compared ? "+peers" : "");
    }

    private static boolean settles(JobResult job, String check, String node) {
        Matcher parts = CHECK.matcher(check);
        return parts.matches()
                && LabelText.slug(job.title()).equals(parts.group(1))
                && job.nodes().get(node) == Verdict.PASS
                && (parts.group(2) == null || hasRun(job, parts.group(2), node))
                && (parts.group(3) == null || isGated(job, parts.group(3)))
                && (parts.group(4) == null
                        || job.nodes().size() >= MIN_TO_COMPARE
                        || job.facts().containsKey(JobResult.PARTNERS));
    }

    /** An optional check passes without its tool. */
    private static boolean hasRun(JobResult job, String check, String node) {
        return Splitter.on(", ")
                        .splitToStream(job.facts().getOrDefault(ChosenChecks.FACT, ""))
                        .map(LabelText::slug)
                        .anyMatch(check::equals)
                && job.findings().stream()
                        .noneMatch(finding -> finding.code().equals("unavailable")
                                && finding.node().equals(Optional.of(node))
                                && LabelText.slug(finding.labels().getOrDefault("check", ""))
                                        .equals(check));
    }

    private static boolean isGated(JobResult job, String metric) {
        return job.thresholds().stream()
                .anyMatch(
                        gate -> gate.bounded() && LabelText.slug(gate.metric()).equals(metric));
    }
}
