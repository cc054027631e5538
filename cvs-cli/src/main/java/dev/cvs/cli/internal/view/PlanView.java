package dev.cvs.cli.internal.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableMap;
import dev.cvs.internal.shared.Durations;
import dev.cvs.internal.shared.HostList;
import dev.cvs.suite.JobSpec;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Shows a dry run. */
public final class PlanView {
    private PlanView() {}

    public static void print(
            PrintWriter out, Map<JobSpec, Map<String, String>> plan, List<String> allNodes, boolean json) {
        if (json) {
            List<Object> jobs = new ArrayList<>();
            plan.forEach((job, scripts) -> jobs.add(ImmutableMap.of(
                    "name", job.name(), "type", job.type(), "labels", job.labels(), "scripts", scripts)));
            out.println(JsonView.of(ImmutableMap.of("dry_run", true, "jobs", jobs)));
            return;
        }
        plan.forEach((job, scripts) -> {
            out.println(job.title() + " (" + job.type() + ") on "
                    + HostList.fold(job.nodes().isEmpty() ? allNodes : job.nodes())
                    + (job.needs().isEmpty() ? "" : " if they pass " + String.join(" and ", job.needs()))
                    + ", for at most " + Durations.format(job.timeout()));
            job.locate()
                    .ifPresent(locate -> out.println("  in groups of " + locate.groupSize() + ", compared by "
                            + locate.metric() + "; below is the plan for all nodes as one group"));
            job.container()
                    .ifPresent(container -> out.println("  in a container: "
                            + container
                                    .image()
                                    .or(container::archive)
                                    .or(container::name)
                                    .orElseThrow()));
            if (!job.env().isEmpty()) {
                // Only the names, since a value may be a secret.
                out.println("  sets " + String.join(", ", job.env().keySet()));
            }
            scripts.keySet().stream()
                    .collect(groupingBy(node -> requireNonNull(scripts.get(node)), LinkedHashMap::new, toList()))
                    .forEach((script, nodes) -> out.print((FoldedView.heading(nodes) + "\n" + script).indent(2)));
            out.println();
        });
    }
}
