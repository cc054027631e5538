package dev.cvs.ops;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.cvs.internal.shared.Diagnoses;
import dev.cvs.jobs.internal.failure.BlameRule;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.jobs.internal.failure.FailureOrigin;
import dev.cvs.jobs.internal.failure.FlightRecords;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Weighs all that a job left. It takes the first explanation that holds, from the surest to the vaguest. */
final class Inquest {
    private static final int MAX_SUSPECTS = 8;
    private static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');

    private final JobOutput output;
    private final Optional<SlurmRecord> slurm;
    private final Testimony heard;
    private final Map<String, Actor> actors;
    private final List<Finding> causes;

    /** Judging them reads the logs again, so it waits until nothing else explains the end. */
    private final Supplier<List<JobResult>> progressLogs;

    Inquest(JobOutput output, Optional<SlurmRecord> slurm) {
        this.output = output;
        this.slurm = slurm;
        progressLogs = Suppliers.memoize(output::judgeProgress);
        heard = new Testimony(output, slurm.map(SlurmRecord::lost).orElse(List.of()));
        actors = new LinkedHashMap<>(heard.actors);
        slurm.ifPresent(job -> job.status()
                .nodes()
                .forEach(node -> actors.putIfAbsent(node, Actor.ofNode(node, OptionalInt.empty()))));
        causes = Stream.<Supplier<List<Finding>>>of(
                        this::hardware,
                        this::firstFailure,
                        this::plannedEnd,
                        this::kernel,
                        this::laggards,
                        this::unreachablePeer,
                        this::silence,
                        this::echo,
                        this::progress,
                        this::bareEnd)
                .map(Supplier::get)
                .filter(found -> !found.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    boolean foundCause() {
        return !causes.isEmpty();
    }

    Set<String> nodes() {
        return actors.values().stream().flatMap(who -> who.node().stream()).collect(toSet());
    }

    List<Finding> findings() {
        List<Finding> all = new ArrayList<>(causes);
        Set<Optional<String>> named = causes.stream().map(Finding::node).collect(toCollection(HashSet::new));
        // A fault that did not end this job may still end the next.
        Stream.concat(output.kernel.during.stream(), output.kernel.later.stream())
                .filter(fault -> named.add(fault.node()))
                .forEach(fault -> all.add(inKernel(fault, Diagnosis.Role.SUSPECT)));
        heard.echoes.stream()
                .filter(sign -> causes.stream().anyMatch(cause -> cause.labels().containsKey(Diagnoses.ROLE)))
                .filter(sign ->
                        sign.who().node().isPresent() && named.add(sign.who().node()))
                .forEach(sign ->
                        all.add(Statement.of(sign.who(), Diagnosis.Role.VICTIM, Verdict.PASS, sign.evidence())));
        if (causes.isEmpty() && !endedWell()) {
            all.add(Finding.error("incomplete", "the output shows neither a failure nor a job that ended well"));
        }
        // That a kernel log could not be read says nothing against its node.
        output.trouble.forEach(trouble -> all.add(
                trouble.withMessage(trouble.node().map(node -> node + ": ").orElse("") + trouble.message())
                        .onNobody()));
        return all;
    }

    private boolean failed() {
        return !heard.isEmpty()
                || slurm.filter(job ->
                                job.status().state().ended() && !job.status().succeeded())
                        .isPresent();
    }

    private List<Finding> hardware() {
        return eachActor(heard.own.stream().filter(sign -> sign.cause().isHardware()))
                .map(sign -> sign.who().key().isEmpty()
                        ? Statement.ofJob(sign.evidence(), "; the log does not say on which node")
                        : Statement.of(sign.who(), Diagnosis.Role.CULPRIT, Verdict.FAIL, sign.evidence()))
                .toList();
    }

    /** The rule is the one by which our own jobs name a node. */
    private List<Finding> firstFailure() {
        Map<FailureEvidence, Testimony.Sign> signs = new LinkedHashMap<>();
        heard.own.forEach(sign -> signs.put(
                sign.evidence()
                        .from(new FailureOrigin(
                                sign.who().rank(),
                                OptionalInt.empty(),
                                Optional.of(sign.who().key()),
                                OptionalInt.empty())),
                sign));
        Optional<BlameRule.Blame> blame = BlameRule.of(signs.keySet(), false);
        if (blame.isEmpty()) {
            return List.of();
        }
        Testimony.Sign first = requireNonNull(signs.get(blame.get().first()));
        boolean software = Statement.categoryOf(first.evidence()) == Diagnosis.Category.SOFTWARE;
        Set<String> rivals = Set.copyOf(blame.get().rivals());
        if (!software && !faultsOnItsNodes().isEmpty()) {
            return List.of();
        }
        // With nobody else in sight, a fault of the job looks just like one of the node.
        if (rivals.size() == 1 && !first.who().key().isEmpty() && actors.size() > 1) {
            boolean ofNode = first.cause() == FailureCause.KILLED || first.cause() == FailureCause.NO_GPU;
            return List.of(Statement.of(
                    first.who(),
                    Diagnosis.Role.CULPRIT,
                    software ? Verdict.PASS : ofNode ? Verdict.FAIL : Verdict.ERROR,
                    first.evidence()));
        }
        if (software || rivals.contains("") || 2 * rivals.size() > actors.size()) {
            List<String> where =
                    blame.get().rivals().stream().filter(key -> !key.isEmpty()).toList();
            return List.of(Statement.ofJob(
                    first.evidence(),
                    where.size() > 1
                            ? "; " + where.size() + " of " + actors.size()
                                    + " nodes or ranks show a failure of their own"
                            : ""));
        }
        return eachActor(heard.own.stream()
                        .filter(sign -> rivals.contains(sign.who().key())))
                .map(sign -> Statement.of(sign.who(), Diagnosis.Role.SUSPECT, Verdict.ERROR, sign.evidence()))
                .toList();
    }

    /** A job that hung first was not ended by its time limit alone. */
    private List<Finding> plannedEnd() {
        Set<FailureCause> planned =
                EnumSet.of(FailureCause.TIME_LIMIT, FailureCause.PREEMPTED, FailureCause.OUT_OF_MEMORY);
        if (!heard.own.isEmpty()
                || heard.echoes.stream().anyMatch(sign -> sign.cause() == FailureCause.COLLECTIVE_TIMEOUT)) {
            return List.of();
        }
        return heard.endings.stream()
                .filter(sign -> planned.contains(sign.cause()))
                .findFirst()
                .map(sign -> Statement.ofJob(sign.evidence(), ""))
                .or(() -> slurm.flatMap(SlurmRecord::cause)
                        .filter(cause -> planned.contains(cause) || cause == FailureCause.CANCELLED)
                        .map(cause -> Statement.ofJob(cause.code, cause.words, Statement.categoryOf(cause))))
                .stream()
                .toList();
    }

    /** A node whose GPU has gone may have written nothing, so any node can be the culprit if the job's own have no fault. */
    private List<Finding> kernel() {
        Set<Optional<String>> seen = new HashSet<>();
        List<Finding> own = faultsOnItsNodes();
        return (own.isEmpty() ? output.kernel.during : own)
                .stream()
                        .filter(fault -> failed() && seen.add(fault.node()))
                        .map(fault -> inKernel(fault, Diagnosis.Role.CULPRIT))
                        .toList();
    }

    /** The kernel faults, except on nodes that the cluster file has and the job's output does not. */
    private List<Finding> faultsOnItsNodes() {
        Set<String> named = nodes();
        return output.kernel.during.stream()
                .filter(fault -> named.isEmpty()
                        || fault.node()
                                .filter(node -> output.kernel.bystanders.contains(node) && !named.contains(node))
                                .isEmpty())
                .toList();
    }

    private Finding inKernel(Finding fault, Diagnosis.Role role) {
        Diagnosis.Category category = fault.code().matches("s?xid.*|.*gpu.*")
                ? Diagnosis.Category.GPU
                : fault.code().matches("(nic|link|rdma).*") ? Diagnosis.Category.NETWORK : Diagnosis.Category.HOST;
        Actor who = Actor.ofNode(output.locator.asAllocated(fault.node().orElseThrow()), OptionalInt.empty());
        return Statement.of(who, role, Verdict.FAIL, category, fault.code(), fault.message())
                .labelled(Maps.filterKeys(fault.labels(), Measurement.DEVICE::equals))
                .shownBy(fault.evidence().orElse(null));
    }

    private List<Finding> laggards() {
        return output.flight.suspects(failed()).stream()
                .map(laggard -> Statement.of(
                        output.locator.ofRank(laggard.rank()),
                        laggard.dumped() ? Diagnosis.Role.CULPRIT : Diagnosis.Role.SUSPECT,
                        Verdict.ERROR,
                        Diagnosis.Category.UNKNOWN,
                        FlightRecords.CODE,
                        laggard.words()))
                .toList();
    }

    /** A peer that gave up waiting and left is unreachable too, and innocent. */
    private List<Finding> unreachablePeer() {
        return output.peers.common().stream()
                .filter(peer -> failed())
                .flatMap(peer -> {
                    String node = output.locator.asAllocated(peer.host());
                    boolean gaveUp = heard.echoes.stream()
                            .anyMatch(sign -> sign.cause() == FailureCause.COLLECTIVE_TIMEOUT
                                    && (sign.who().key().equals(node)
                                            || sign.who().node().isEmpty()
                                            || !peer.named()));
                    return Stream.of(Statement.of(
                                            Actor.ofNode(node, OptionalInt.empty()),
                                            peer.named() ? Diagnosis.Role.CULPRIT : Diagnosis.Role.SUSPECT,
                                            Verdict.ERROR,
                                            Diagnosis.Category.NETWORK,
                                            "unreachable-peer",
                                            peer.words())
                                    .shownBy(peer.line()))
                            .filter(unused -> !gaveUp);
                })
                .toList();
    }

    /** One that says nothing may also have been ended before its own time ran out, so it is only a suspect. */
    private List<Finding> silence() {
        Set<String> complainers = heard.complainers();
        boolean byNode =
                heard.echoes.stream().allMatch(sign -> sign.who().node().isPresent());
        // A folder has other files too, such as the job's script, and those are no silent nodes.
        Set<String> shapes = complainers.stream().map(DIGITS::removeFrom).collect(toSet());
        List<Actor> silent = actors.values().stream()
                .filter(who -> !complainers.contains(who.key())
                        && (byNode || who.node().isEmpty()))
                .filter(who -> slurm.isPresent() || shapes.contains(DIGITS.removeFrom(who.key())))
                .toList();
        if (complainers.isEmpty()
                || complainers.contains("")
                || silent.size() > Math.min(MAX_SUSPECTS, complainers.size())) {
            return List.of();
        }
        FailureEvidence echo = firstEcho().orElseThrow().evidence();
        return silent.stream()
                .map(who -> Statement.of(
                                who,
                                Diagnosis.Role.SUSPECT,
                                Verdict.ERROR,
                                Diagnosis.Category.UNKNOWN,
                                "silent",
                                "it says nothing, while " + complainers.size() + " of "
                                        + (complainers.size() + silent.size()) + " wait or lose a peer ("
                                        + echo.cause().words + ")")
                        .shownBy(echo.line().orElse(null)))
                .toList();
    }

    /** The others lose the one that gives up. */
    private Optional<Testimony.Sign> firstEcho() {
        return heard.echoes.stream().min(Comparator.comparing(Testimony.Sign::cause));
    }

    private List<Finding> echo() {
        return firstEcho()
                .map(sign -> Statement.ofJob(sign.evidence(), "; the output does not show where it began"))
                .stream()
                .toList();
    }

    private List<Finding> bareEnd() {
        return Stream.concat(heard.exits.stream(), heard.endings.stream())
                .min(Comparator.comparing(sign -> !isFirstEnd(sign)))
                .map(sign -> Statement.ofJob(sign.evidence(), ""))
                .or(() -> slurm.filter(unused -> failed()).map(job -> {
                    FailureCause cause = job.cause().orElse(FailureCause.EXIT);
                    return Statement.ofJob(
                            cause.code,
                            "Slurm says " + job.status().describe() + ", and the output does not say why",
                            Statement.categoryOf(cause));
                }))
                .stream()
                .toList();
    }

    /** srun cancels a step after a bad exit, and a cancel makes processes exit badly. */
    private boolean isFirstEnd(Testimony.Sign sign) {
        return heard.endings.stream()
                .limit(1)
                .noneMatch(end -> Voice.lineOf(end.evidence()) < Voice.lineOf(sign.evidence()));
    }

    /** A script may go on after a failure, so Slurm's word counts only without the log's. */
    private boolean endedWell() {
        return progressLogs.get().isEmpty()
                ? slurm.filter(job -> job.status().succeeded()).isPresent()
                : progressLogs.get().stream().allMatch(job -> job.verdict() == Verdict.PASS);
    }

    /** A log that merely stops shows no failure. */
    private List<Finding> progress() {
        return progressLogs.get().stream()
                .flatMap(job -> job.findings().stream())
                .filter(finding ->
                        finding.verdict() == Verdict.FAIL && !finding.code().matches("incomplete|exit-code|killed"))
                .limit(1)
                .map(finding -> Statement.ofJob(finding.code(), finding.message(), Diagnosis.Category.UNKNOWN)
                        .shownBy(finding.evidence().orElse(null)))
                .toList();
    }

    private static Stream<Testimony.Sign> eachActor(Stream<Testimony.Sign> signs) {
        Set<String> seen = new HashSet<>();
        return signs.filter(sign -> seen.add(sign.who().key()));
    }
}
