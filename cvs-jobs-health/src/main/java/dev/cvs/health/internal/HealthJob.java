package dev.cvs.health.internal;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.RunClock;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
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
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs the quick checks in one round, and then each exclusive check in a round of its own. */
public final class HealthJob implements TrainingJob {
    private final JobContext context;
    private final Deque<Map<Check, List<Probe>>> rounds;
    private final Set<String> answering;
    private final CheckResults inspector;
    private final String checks;

    /** Touches no node. */
    public HealthJob(JobContext context, HealthConfig config) {
        this.context = context;
        ChosenChecks chosen = ChosenChecks.of(config);
        rounds = new ArrayDeque<>(chosen.rounds());
        checks = rounds.stream().map(HealthJob::nameOf).collect(joining(", "));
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
            answering.removeAll(inspector.run(
                    rounds.remove(), context.orchestrator().on(List.copyOf(answering))::exec, context.clock()));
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
        return Outcome.builder()
                .from(inspector.outcome())
                .putFacts(ChosenChecks.FACT, checks)
                .build();
    }

    private static String nameOf(Map<Check, List<Probe>> round) {
        return round.keySet().stream().map(Check::name).collect(joining(", "));
    }

    /** Runs quick checks outside a job, in one round trip. A site's wrapper of a tool is told its node, as in a job. */
    public static Outcome once(List<Check> checks, HealthConfig config, Orchestrator nodes) {
        CheckResults results = new CheckResults(config, Lists.transform(checks, Check::name));
        results.run(
                Maps.toMap(checks, check -> check.probes(config)),
                command -> {
                    Map<String, Command> each = new LinkedHashMap<>();
                    for (String node : Node.names(nodes.nodes())) {
                        each.put(
                                node,
                                Command.builder()
                                        .from(command)
                                        .putEnv("CVS_NODE", node)
                                        .putEnv("CVS_NODE_RANK", String.valueOf(each.size()))
                                        .build());
                    }
                    return nodes.execEach(each);
                },
                RunClock.system());
        return results.outcome();
    }
}
