package dev.cvs.internal.engine;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import dev.cvs.CvsException;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.Suggestions;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Which of its nodes a job runs on.
 *
 * @param asked those that it is meant for
 * @param passedOver those of them that its condition leaves out
 * @param earlier the results so far
 */
record JobNodes(JobSpec job, List<String> asked, Set<String> passedOver, List<JobResult> earlier) {
    /** Asks the job's condition, which is the user's code, for the nodes that it leaves out. */
    static Set<String> passedOver(JobSpec job, List<String> asked, Supplier<RunResult> results) {
        if (!job.hasCondition()) {
            return Set.of();
        }
        RunResult soFar = results.get();
        Set<String> left = new LinkedHashSet<>(asked);
        if (job.when().map(condition -> condition.test(soFar)).orElse(true)) {
            for (String node : job.onNodes().isPresent() ? job.onNodes().get().apply(soFar) : asked) {
                if (!soFar.nodes().containsKey(node)) {
                    throw new CvsException(
                            Suggestions.unknown("node", node, soFar.nodes().keySet()));
                }
                left.remove(node);
            }
        }
        return left;
    }

    /** The chosen nodes that passed what the job needs. */
    List<String> eligible() {
        List<JobResult> needed = earlier.stream()
                .filter(result -> job.needs().contains(result.name()))
                .toList();
        return asked.stream()
                .filter(node -> !passedOver.contains(node))
                .filter(node ->
                        needed.stream().allMatch(result -> result.nodes().get(node) == Verdict.PASS))
                .toList();
    }

    /** What there is to say of the others. */
    Outcome leftOut() {
        Set<String> skipped = Sets.difference(new LinkedHashSet<>(asked), Set.copyOf(eligible()));
        Outcome.Builder outcome = Outcome.builder().skipped(skipped);
        if (!passedOver.isEmpty()) {
            String list = HostList.fold(passedOver);
            outcome.addFindings(Finding.warning("condition", "the job's condition left out " + list));
        }
        Set<String> unfit = Sets.difference(skipped, passedOver);
        if (!unfit.isEmpty()) {
            String list = HostList.fold(unfit);
            String needs = String.join(" and ", job.needs());
            outcome.addFindings(Finding.warning(Finding.NEEDS, list + " did not pass " + needs)
                    .labelled(ImmutableMap.of("nodes", list, Finding.NEEDS, needs)));
            String why =
                    "it needs " + needs + ", which did not run on this node; change needs, or give the job its nodes";
            unfit.stream()
                    .filter(node -> earlier.stream()
                            .map(result -> result.nodes().get(node))
                            .noneMatch(verdict -> verdict == Verdict.FAIL || verdict == Verdict.ERROR))
                    .forEach(node ->
                            outcome.addFindings(Finding.error("not-run", why).on(node)));
        }
        return outcome.build();
    }
}
