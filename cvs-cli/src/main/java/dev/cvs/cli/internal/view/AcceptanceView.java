package dev.cvs.cli.internal.view;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.cvs.internal.shared.Durations;
import dev.cvs.internal.shared.HostList;
import dev.cvs.ops.Acceptance;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Shows what an acceptance will do, and what it has covered. */
public final class AcceptanceView {
    private AcceptanceView() {}

    public static void printPlan(PrintWriter out, Acceptance.Plan plan) {
        out.println("The plan takes about "
                + Durations.format(Duration.ofMinutes(
                        Math.max(1, plan.estimate().plusSeconds(30).toMinutes()))) + ":");
        List<List<String>> rows = new ArrayList<>();
        for (Acceptance.Step step : plan.steps()) {
            rows.add(List.of(
                    "",
                    step.job(),
                    step.testable() ? Durations.format(step.estimate()) : "",
                    step.explanation().get(0)));
            step.explanation().stream().skip(1).forEach(sentence -> rows.add(List.of("", "", "", sentence)));
        }
        Table.lines(rows).forEach(out::println);
        out.println();
    }

    /** A job has covered the nodes that it came to a verdict on. */
    public static void printCoverage(PrintWriter out, Acceptance.Plan plan, RunResult result) {
        Map<String, Acceptance.Step> steps = Maps.uniqueIndex(plan.steps(), Acceptance.Step::job);
        List<String> whole = new ArrayList<>();
        List<List<String>> gaps = new ArrayList<>();
        for (JobResult job : result.jobs()) {
            Acceptance.Step step = requireNonNull(steps.get(job.name()));
            Set<String> open = Maps.filterValues(
                            job.nodes(), verdict -> verdict == Verdict.ERROR || verdict == Verdict.SKIPPED)
                    .keySet();
            if (open.isEmpty()) {
                whole.add(job.name());
            } else {
                String why = job.findings().stream()
                        .filter(finding -> finding.verdict() == Verdict.ERROR)
                        .map(Finding::message)
                        .findFirst()
                        .orElse(
                                job.nodes().containsValue(Verdict.SKIPPED)
                                        ? "they did not pass an earlier job"
                                        : "see below");
                gaps.add(List.of(
                        "",
                        job.name(),
                        HostList.fold(open),
                        step.testable() ? why : step.explanation().get(0)));
            }
        }
        out.println("Covered on all nodes: " + (whole.isEmpty() ? "nothing" : String.join(", ", whole)));
        if (!gaps.isEmpty()) {
            out.println("Not covered:");
            Table.lines(gaps).forEach(out::println);
        }
        out.println();
    }
}
