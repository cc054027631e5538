package dev.cvs.internal.cluster;

import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Ranks;
import dev.cvs.internal.shared.Bundled;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * One MPI program: a launcher that is detached on the head node, and the ranks that it starts.
 *
 * <p>Each node gets a script with its own variables, which its ranks run. So nothing of the user's passes through the
 * launcher's command line, and a rank that lands on the wrong node fails instead of measuring that node twice.
 */
final class RankGroup implements ProcessGroup {
    private static final String STAGE = Bundled.script(RankGroup.class, "stage-rank.sh");
    private static final String RANK = Bundled.script(RankGroup.class, "rank.sh");
    private static final Duration STAGE_TIMEOUT = Duration.ofMinutes(1);

    private final Orchestrator job;
    private final String name;
    private final ProcessGroup launcher;
    private boolean swept;

    private RankGroup(Orchestrator job, String name, ProcessGroup launcher) {
        this.job = job;
        this.name = name;
        this.launcher = launcher;
    }

    /**
     * See {@link Orchestrator#startRanks}.
     *
     * @param env the variables that commands in the job's view get, layer by layer
     * @param launcher a script that runs its arguments as the ranks
     * @param commands what the ranks of each node run
     */
    static ProcessGroup start(
            Orchestrator job,
            List<Map<String, String>> env,
            String name,
            Ranks ranks,
            String launcher,
            Function<String, Command> commands) {
        JobScope.checkName("process name", name);
        Map<String, Command> staging = new LinkedHashMap<>();
        for (Node node : job.nodes()) {
            staging.put(
                    node.name(),
                    Command.of(Bundled.withArguments(STAGE, name, staging.size()))
                            .withStdin(NodeScripts.withVariables(env, commands.apply(node.name())))
                            .withTimeout(STAGE_TIMEOUT));
        }
        Set<String> jobFolders = new LinkedHashSet<>();
        for (ExecResult staged : job.execEach(staging)) {
            if (!staged.succeeded()) {
                return ProcessGroup.of(Mpirun.notStarted(SetupFailures.judged(staged, "staging the ranks' script")));
            }
            jobFolders.add(staged.stdout());
        }
        List<String> rank =
                new ArrayList<>(List.of("bash", "--norc", "-c", RANK, "rank", name, Integer.toString(ranks.perNode())));
        rank.addAll(jobFolders);
        Command launch = Command.builder()
                .script(Bundled.withArguments(launcher, Shell.join(rank)))
                .timeout(ranks.command().timeout())
                .notableSilence(ranks.command().notableSilence())
                .build();
        return new RankGroup(
                job, name, job.startEach(name, Map.of(job.nodes().get(0).name(), launch)));
    }

    @Override
    public List<ProcessStatus> poll() {
        return launcher.poll();
    }

    @Override
    public void stop() {
        launcher.stop();
        if (!swept) {
            swept = true;
            job.exec(Command.of(NodeScripts.SWEEP + "cvs_sweep \"CVS_PROCESS_ID=$CVS_JOB_ID:" + name + ":$CVS_NODE\" "
                            + NodeScripts.GRACE_SECONDS)
                    .withTimeout(NodeScripts.SWEEP_TIMEOUT));
        }
    }
}
