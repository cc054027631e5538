package dev.cvs.internal.cluster;

import static java.util.stream.Collectors.joining;

import com.google.common.net.InetAddresses;
import dev.cvs.Shell;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Ranks;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Starts an MPI program with Open MPI's mpirun on the head node. */
public final class Mpirun {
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
        return RankGroup.start(job, env, name, ranks, launchScript(name, ranks), node -> ranks.command());
    }

    /** The status of a process that could not be started, because of this failed step. */
    public static ProcessStatus notStarted(ExecResult cause) {
        return ProcessStatus.builder()
                .node(cause.node())
                .state(cause.state())
                .problem(cause.problem())
                .build();
    }

    private String launchScript(String name, Ranks ranks) {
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
                .map(dir -> Shell.path(Ranks.mpiHome(dir) + "/bin/mpirun"))
                .orElse("mpirun");
        return script + "printf %s " + Shell.quote(hosts) + " >" + hostFile + " && printf %s "
                + Shell.quote(agent(name)) + " >" + agentFile + " && exec " + mpirun + " " + Shell.join(arguments)
                + " \"$@\"";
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
