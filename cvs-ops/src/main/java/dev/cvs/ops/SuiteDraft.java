package dev.cvs.ops;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.cvs.Shell;
import dev.cvs.internal.shared.HostList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The jobs of an acceptance, as they are added for one group of nodes after another. */
final class SuiteDraft {
    private final String name;
    private final boolean severalGroups;
    private final List<JobDraft> jobs = new ArrayList<>();

    SuiteDraft(Acceptance.Level level, boolean severalGroups) {
        name = "accept-" + Ascii.toLowerCase(level.name());
        this.severalGroups = severalGroups;
    }

    JobDraft add(NodeGroup group, String job, String type, String purpose, Duration estimate) {
        return add(group, new JobDraft(nameOf(group, job), type, purpose, estimate, true));
    }

    /** A job that can only be an {@code ERROR}, so that the saved suite cannot pass without the test either. */
    void addUntestable(NodeGroup group, String job, String lack) {
        JobDraft gap = add(
                group, new JobDraft(nameOf(group, job), "health", "Not tested: " + lack + ".", Duration.ZERO, false));
        gap.config.put("checks", List.of("script"));
        gap.config.put(
                "script", List.of(ImmutableMap.of("name", job, "run", "echo " + Shell.quote(lack) + "; exit 127")));
    }

    private JobDraft add(NodeGroup group, JobDraft job) {
        if (severalGroups) {
            job.keys.put("nodes", HostList.fold(group.nodes()));
        }
        jobs.add(job);
        return job;
    }

    private String nameOf(NodeGroup group, String job) {
        return severalGroups ? group.name() + "-" + job : job;
    }

    List<Acceptance.Step> steps() {
        return jobs.stream().map(JobDraft::step).toList();
    }

    String toYaml() {
        return "# Made by 'cvs accept' from what the nodes have. Edit it as you like, and run it with 'cvs run'.\n"
                + "# A job that says 'Not tested' is always an ERROR. Delete it if you can do without that test.\n"
                + "name: " + name + "\njobs:\n"
                + jobs.stream().map(JobDraft::toYaml).collect(joining("\n"));
    }
}
