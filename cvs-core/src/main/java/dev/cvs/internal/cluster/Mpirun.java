package dev.cvs.internal.cluster;

import static java.util.stream.Collectors.joining;

import com.google.common.net.InetAddresses;
import dev.cvs.Shell;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Ranks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Starts an MPI program with Open MPI's mpirun on the head node.
 *
 * <p>Each node gets a script with its own variables, which its ranks run. So nothing of the user's passes through
 * mpirun's command line, and a rank that lands on the wrong node fails instead of measuring that node twice.
 */
public final class Mpirun {
    private static final String STAGE = Scripts.load(Mpirun.class, "stage-rank.sh");
    private static final String RANK = Scripts.load(Mpirun.class, "rank.sh");
    private static final Duration STAGE_TIMEOUT = Duration.ofMinutes(1);

    private final Orchestrator job;
    private final List<Map<String, String>> env;
    private final Function<Node, String> remoteShell;

    /**
     * Prepares to launch in a job's view.
     *
     * @param env the variables that commands in that view get, layer by layer
     * @param remoteShell a command line, in bash on the head, that runs its further arguments on the given node
     */
    public Mpirun(Orchestrator job, List<Map<String, String>> env, Function<Node, String> remoteShell) {
        this.job = job;
        this.env = env;
        this.remoteShell = remoteShell;
    }

    /** The head logs in to its peers with its own keys, as it would for anyone's mpirun, but never waits at a prompt. */
    static String sshTo(Node node, Cluster cluster) {
        List<String> words = new ArrayList<>(List.of("ssh", "-x", "-o", "BatchMode=yes"));
        words.addAll(List.of(
                "-o", "ConnectTimeout=" + Math.max(1, cluster.connectTimeout().toSeconds())));
        if (cluster.hostKeys().orElse(Cluster.HostKeys.STRICT) == Cluster.HostKeys.ACCEPT_NEW) {
            words.addAll(List.of("-o", "StrictHostKeyChecking=accept-new"));
        }
        node.user().or(cluster::user).ifPresent(user -> words.addAll(List.of("-l", user)));
        (node.port().isPresent() ? node.port() : cluster.port())
                .ifPresent(port -> words.addAll(List.of("-p", Integer.toString(port))));
        words.add(node.peerAddress());
        return Shell.join(words);
    }

    /** See {@link Orchestrator#startRanks}. */
    public ProcessGroup start(String name, Ranks ranks) {
        Scope.checkName("process name", name);
        Map<String, Command> staging = new LinkedHashMap<>();
        for (Node node : job.nodes()) {
            staging.put(
                    node.name(),
                    Command.of(Scripts.withArguments(STAGE, name, staging.size()))
                            .withStdin(Scripts.withVariables(env, ranks.command()))
                            .withTimeout(STAGE_TIMEOUT));
        }
        Set<String> jobFolders = new LinkedHashSet<>();
        for (ExecResult staged : job.execEach(staging)) {
            if (!staged.succeeded()) {
                return ProcessGroup.of(notStarted(Chores.judged(staged, "staging the ranks' script")));
            }
            jobFolders.add(staged.stdout());
        }
        Command launch = Command.builder()
                .script(launchScript(name, ranks, jobFolders))
                .timeout(ranks.command().timeout())
                .build();
        ProcessGroup launcher = job.startEach(name, Map.of(job.nodes().get(0).name(), launch));
        return new ProcessGroup() {
            private boolean swept;

            @Override
            public List<ProcessStatus> poll() {
                return launcher.poll();
            }

            @Override
            public void stop() {
                launcher.stop();
                if (!swept) {
                    swept = true;
                    job.exec(Command.of(Scripts.SWEEP + "cvs_sweep \"CVS_PROCESS_ID=$CVS_JOB_ID:" + name
                                    + ":$CVS_NODE\" " + Scripts.GRACE_SECONDS)
                            .withTimeout(Scripts.SWEEP_TIMEOUT));
                }
            }
        };
    }

    /** The status of a process that could not be started, because of this failed step. */
    public static ProcessStatus notStarted(ExecResult cause) {
        return ProcessStatus.builder()
                .node(cause.node())
                .state(cause.state())
                .problem(cause.problem())
                .build();
    }

    private String launchScript(String name, Ranks ranks, Set<String> jobFolders) {
        Map<String, Integer> slots = new LinkedHashMap<>();
        job.nodes().forEach(node -> slots.merge(node.peerAddress(), ranks.perNode(), Integer::sum));
        String hosts = slots.entrySet().stream()
                .map(host -> host.getKey() + " slots=" + host.getValue() + "\n")
                .collect(joining());
        // Relative paths, because mpirun splits the agent's command line at spaces and colons.
        String hostFile = "../" + name + ".hosts";
        String agentFile = "../" + name + ".agent";

        List<String> arguments = new ArrayList<>(List.of(
                "--allow-run-as-root",
                "-np",
                Integer.toString(ranks.perNode() * job.nodes().size()),
                "--hostfile",
                hostFile));
        ranks.mca().forEach((key, value) -> arguments.addAll(List.of("--mca", key, value)));
        arguments.addAll(ranks.mpirunArgs());
        arguments.addAll(List.of("bash", "--norc", "-c", RANK, "rank", name, Integer.toString(ranks.perNode())));
        arguments.addAll(jobFolders);

        // As variables, these yield to the user's own options, and the names that a version lacks are ignored.
        Map<String, String> defaults = new LinkedHashMap<>();
        defaults.put("OMPI_MCA_plm_rsh_agent", "bash " + agentFile);
        defaults.put("PRTE_MCA_plm_ssh_agent", "bash " + agentFile);
        defaults.put("OMPI_MCA_plm_rsh_no_tree_spawn", "1");
        defaults.put("PRTE_MCA_plm_ssh_no_tree_spawn", "1");
        defaults.put("OMPI_MCA_hwloc_base_binding_policy", "none");
        defaults.put("PRTE_MCA_hwloc_default_binding_policy", "none");
        StringBuilder script = new StringBuilder();
        defaults.forEach(
                (variable, value) -> script.append("export %s=\"${%s:-%s}\"\n".formatted(variable, variable, value)));

        String mpirun = ranks.mpiDir()
                .map(dir -> Shell.path(dir.replaceFirst("(/bin)?/*$", "") + "/bin/mpirun"))
                .orElse("mpirun");
        return script + "printf %s " + Shell.quote(hosts) + " >" + hostFile + " && printf %s "
                + Shell.quote(agent(name)) + " >" + agentFile + " && exec " + mpirun + " " + Shell.join(arguments);
    }

    /** Stands in for ssh, to mark the MPI daemons as the job's and to apply each node's user and port. */
    private String agent(String name) {
        StringBuilder script = new StringBuilder("host=$1; shift; case $host in\n");
        for (Node node : job.nodes()) {
            // Open MPI drops the domain from host names.
            String shortName = InetAddresses.isInetAddress(node.peerAddress())
                    ? ""
                    : "|" + node.peerAddress().replaceFirst("\\..*", "");
            script.append(node.peerAddress() + shortName + ") exec " + remoteShell.apply(node)
                    + " \"export CVS_JOB_ID=$CVS_JOB_ID CVS_PROCESS_ID=$CVS_JOB_ID:" + name + ":" + node.name()
                    + ";\" \"$@\";;\n");
        }
        return script
                + "*) echo \"cvs: mpirun asked for $host, which is not a node of this job\" >&2; exit 1;;\nesac\n";
    }
}
