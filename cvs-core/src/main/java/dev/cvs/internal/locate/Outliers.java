package dev.cvs.internal.locate;

import dev.cvs.internal.judge.Verdicts;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Threshold;
import dev.cvs.suite.JobSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** Applies a job's {@code outlier} gates across its groups, since one group has too few values for them. */
public record Outliers(List<GroupRun> runs, List<Finding> unevaluated) {
    private record Source(int run, Measurement value) {}

    /** A group with an outlying value fails. Sets larger than a group are not compared. */
    public static Outliers among(List<GroupRun> runs, JobSpec job) {
        List<Threshold> gates = job.thresholds().stream()
                .filter(gate -> gate.outlier().isPresent())
                .toList();
        int size = job.locate().orElseThrow().groupSize();
        List<Measurement> pooled = new ArrayList<>();
        List<Source> sources = new ArrayList<>();
        for (int index = 0; index < runs.size() && !gates.isEmpty(); index++) {
            GroupRun run = runs.get(index);
            for (Measurement value : run.nodes().size() == size ? run.measurements() : List.<Measurement>of()) {
                // A node or a group has one vote however often it ran. The line's number leads a finding back to its
                // run.
                pooled.add(value.on(value.node().orElseGet(() -> new TreeSet<>(run.nodes()).toString()))
                        .shownBy(new LogLine("", sources.size(), "")));
                sources.add(new Source(index, value));
            }
        }
        List<GroupRun> judged = new ArrayList<>(runs);
        List<Finding> unevaluated = new ArrayList<>();
        for (Finding finding : Verdicts.gates(gates, job.metrics(), pooled)) {
            finding.evidence()
                    .map(line -> sources.get((int) line.line()))
                    .ifPresentOrElse(
                            source -> judged.set(
                                    source.run(), judged.get(source.run()).failedBy(finding.about(source.value()))),
                            () -> unevaluated.add(finding));
        }
        return new Outliers(judged, unevaluated);
    }

    /** What the inference needs of them. */
    public List<Trial> trials() {
        return runs.stream().map(GroupRun::trial).toList();
    }
}
