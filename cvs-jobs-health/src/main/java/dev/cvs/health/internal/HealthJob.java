package dev.cvs.health.internal;

import static java.util.stream.Collectors.joining;

import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.result.Finding;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Runs the quick checks in one round, and then each exclusive check in a round of its own. */
public final class HealthJob implements TrainingJob {
    private final JobContext context;
    private final HealthConfig config;
    private final Deque<Map<Check, List<Probe>>> rounds;
    private final Set<String> answering;
    private final CheckResults inspector;

    /** Touches no node. */
    public HealthJob(JobContext context, HealthConfig config) {
        this.context = context;
        this.config = config;
        ChosenChecks chosen = ChosenChecks.of(config);
        rounds = new ArrayDeque<>(chosen.rounds());
        answering = new LinkedHashSet<>(context.nodes());
        inspector = new CheckResults(config, chosen.optional());
    }

    @Override
    public List<Finding> prepare() {
        return List.of();
    }

    /** A round is one command, which is over sooner than a detached process could be started and polled. */
    @Override
    public void launch() {}

    @Override
    public Progress poll() {
        if (!rounds.isEmpty() && !answering.isEmpty()) {
            run(rounds.remove());
        }
        return rounds.isEmpty() || answering.isEmpty()
                ? Progress.finished()
                : Progress.running(nameOf(rounds.element()));
    }

    @Override
    public Outcome verify() {
        for (Map<Check, List<Probe>> left : rounds) {
            Finding missed = Finding.error("not-run", "the job ended before " + nameOf(left) + " had run");
            answering.forEach(node -> inspector.add(missed.on(node)));
        }
        inspector.compareRates(context.thresholds());
        return inspector.outcome();
    }

    private void run(Map<Check, List<Probe>> probes) {
        List<String> logNames = new ArrayList<>();
        probes.forEach((check, own) -> own.forEach(probe ->
                logNames.add(probe.name().equals(check.name()) ? probe.name() : check.name() + "." + probe.name())));
        new ProbeRound(probes.values().stream().flatMap(List::stream).toList(), logNames, config.checkTimeout())
                .run(context.orchestrator().on(List.copyOf(answering)), context.clock(), config.sudo())
                .forEach(answer -> take(answer, probes));
    }

    private void take(ProbeRound.Answer answer, Map<Check, List<Probe>> probes) {
        if (answer.trouble().isPresent()) {
            inspector.add(answer.trouble().get());
            answering.remove(answer.node());
            return;
        }
        inspector.keep(answer.logs());
        int first = 0;
        for (Map.Entry<Check, List<Probe>> own : probes.entrySet()) {
            int end = first + own.getValue().size();
            Check check = own.getKey();
            inspector.inspect(
                    check, Optional.of(answer.node()), answer.readings().subList(first, end), check::judge);
            first = end;
        }
    }

    private static String nameOf(Map<Check, List<Probe>> round) {
        return round.keySet().stream().map(Check::name).collect(joining(", "));
    }
}
