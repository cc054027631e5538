package dev.cvs.ops;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.slurm.DrainCensus;
import dev.cvs.slurm.NodeChange;
import dev.cvs.slurm.Slurm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntUnaryOperator;

/**
 * How careful {@link Vetting} is in taking nodes out of service. It is immutable, and each {@code with} method returns a changed copy.
 */
public final class DrainPolicy {

    private static final int ATTEMPTS = 4;
    private static final int MAX_PAUSE_MILLIS = 1500;

    private final IntUnaryOperator cap;
    private final Set<Verdict> verdicts;
    private final Optional<Path> evidence;
    private final boolean preview;

    private DrainPolicy(IntUnaryOperator cap, Set<Verdict> verdicts, Optional<Path> evidence, boolean preview) {
        this.cap = cap;
        this.verdicts = verdicts;
        this.evidence = evidence;
        this.preview = preview;
    }

    /** Drains the nodes that failed, until a tenth of Slurm's nodes are out by our doing. */
    public static DrainPolicy usual() {
        return new DrainPolicy(nodes -> 0, Set.of(Verdict.FAIL), Optional.empty(), false).withCap(new Percent(10));
    }

    /** At most so many nodes may be out by our doing, counting those that were drained earlier. */
    public DrainPolicy withCap(int nodes) {
        checkArgument(nodes >= 0, "the cap cannot be negative");
        return new DrainPolicy(all -> nodes, verdicts, evidence, preview);
    }

    /** The same as a share of Slurm's nodes. Any share above 0 allows one node. */
    public DrainPolicy withCap(Percent share) {
        return new DrainPolicy(
                all -> share.value() == 0 ? 0 : Math.max(1, (int) (all * share.value() / 100)),
                verdicts,
                evidence,
                preview);
    }

    /** Also drains the nodes that could not be checked. */
    public DrainPolicy withUnchecked() {
        return new DrainPolicy(cap, Set.of(Verdict.FAIL, Verdict.ERROR), evidence, preview);
    }

    /** Names this run folder in the reasons. */
    public DrainPolicy withEvidence(Path folder) {
        return new DrainPolicy(cap, verdicts, Optional.of(folder), preview);
    }

    /** Says what would be drained or returned, and changes nothing. */
    public DrainPolicy withPreview() {
        return new DrainPolicy(cap, verdicts, evidence, true);
    }

    boolean concerns(RunResult run) {
        return !DrainReason.of(run, verdicts, Map.of(), evidence).isEmpty();
    }

    /** Nodes that check themselves all drain at the same moment. Whoever then finds the cap passed steps back, and tries again. */
    List<NodeChange> drain(Slurm slurm, RunResult run) {
        for (int attempt = 1; ; attempt++) {
            DrainCensus before = slurm.drains();
            int limit = cap.applyAsInt(before.nodes());
            int room =
                    attempt > ATTEMPTS ? 0 : Math.max(0, limit - before.ours().size());
            Map<String, String> reasons = DrainReason.of(run, verdicts, before.ours(), evidence);
            List<String> fresh = reasons.keySet().stream()
                    .filter(node -> !before.ours().containsKey(node)
                            && !before.foreign().containsKey(node))
                    .toList();
            List<String> taken = fresh.subList(0, Math.min(room, fresh.size()));
            List<String> spared = fresh.subList(taken.size(), fresh.size());
            spared.forEach(reasons::remove);
            List<NodeChange> changes = new ArrayList<>(preview ? slurm.previewDrain(reasons) : slurm.drain(reasons));
            if (preview || taken.isEmpty() || slurm.drains().ours().size() <= limit) {
                spared.forEach(node -> changes.add(new NodeChange(
                        node, NodeChange.Kind.WITHHELD, "the cap is " + limit + " of " + before.nodes() + " nodes")));
                return changes;
            }
            slurm.resume(taken);
            Uninterruptibles.sleepUninterruptibly(
                    Duration.ofMillis(ThreadLocalRandom.current().nextInt(MAX_PAUSE_MILLIS)));
        }
    }

    List<NodeChange> undrain(Slurm slurm, RunResult run) {
        DrainCensus census = slurm.drains();
        List<NodeChange> changes = new ArrayList<>();
        List<String> cleared = new ArrayList<>();
        for (String node : run.nodesThatAre(Verdict.PASS)) {
            Optional.ofNullable(census.foreign().get(node))
                    .ifPresent(theirs -> changes.add(new NodeChange(node, NodeChange.Kind.FOREIGN, theirs)));
            Optional.ofNullable(census.ours().get(node))
                    .ifPresent(reason -> DrainReason.objection(census.ours(), node, run)
                            .ifPresentOrElse(
                                    why -> changes.add(new NodeChange(node, NodeChange.Kind.WITHHELD, why)),
                                    () -> cleared.add(node)));
        }
        changes.addAll(
                preview
                        ? Lists.transform(cleared, node -> new NodeChange(node, NodeChange.Kind.CHANGED, ""))
                        : slurm.resume(cleared));
        return changes;
    }
}
