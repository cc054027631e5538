package dev.cvs.internal.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Shell;
import dev.cvs.cluster.Node;
import dev.cvs.internal.RandomTokens;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/**
 * One job's place on the nodes: its folders, its variables, and the markers by which its processes are found again.
 *
 * <p>On each node it owns {@code WORK_DIR/cvs-UID/JOB/NODE}, with {@code work} for the job and {@code proc} for us.
 */
final class JobScope {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.-]{0,199}");

    final String id;
    final List<Map<String, String>> env;

    private final String root;
    private final Map<String, Integer> ranks = new LinkedHashMap<>();
    private final String sharedVariables;
    // Names of processes cannot hold a plus sign, and the token sets apart two views of one job.
    private final String commandPrefix = "+" + RandomTokens.next() + "+";
    private final AtomicLong commands = new AtomicLong();
    private final Set<Node> touched = ConcurrentHashMap.newKeySet();

    JobScope(String id, String workDir, List<Node> nodes, List<Map<String, String>> env) {
        this.id = checkName("job id", id);
        this.env = env;
        root = Shell.path(workDir) + "/cvs-\"$UID\"";
        nodes.forEach(node -> ranks.put(node.name(), ranks.size()));
        sharedVariables = NodeListVariable.assignment(List.copyOf(ranks.keySet())) + "export CVS_NODES CVS_JOB_ID=" + id
                + " CVS_HEAD=" + nodes.get(0).name();
    }

    static String checkName(String what, String name) {
        checkArgument(
                NAME.matcher(name).matches(), "%s '%s' may hold only letters, digits, '_', '.' and '-'", what, name);
        return name;
    }

    /** A shell word for this job's folder on the node. */
    String folder(Node node) {
        return root + "/" + id + "/" + node.name();
    }

    String processFolder(Node node, String process) {
        return folder(node) + "/proc/" + process;
    }

    String jobMarker() {
        return "CVS_JOB_ID=" + id;
    }

    String processMarker(Node node, String process) {
        return "CVS_PROCESS_ID=" + id + ":" + process + ":" + node.name();
    }

    String nextCommandMarker(Node node) {
        return processMarker(node, commandPrefix + commands.incrementAndGet());
    }

    /** Enters the work folder, making it if need be, and sets the job's {@code CVS_} variables; or exits. */
    String enter(Node node) {
        return "{ [ -d " + root + " ] || mkdir -p -m 700 " + root + "; } || exit; "
                + "[ -O " + root + " ] && [ ! -L " + root + " ] || { echo " + root
                + " belongs to another user >&2; exit 1; }; "
                + "export CVS_WORK_DIR=" + folder(node) + "/work; "
                + "{ [ -d \"$CVS_WORK_DIR\" ] || mkdir -p \"$CVS_WORK_DIR\"; } && cd \"$CVS_WORK_DIR\" || exit; "
                + sharedVariables + " CVS_NODE=" + node.name() + " CVS_NODE_RANK=" + ranks.get(node.name())
                + "; ";
    }

    /** Notes that the node may hold something of this job's. */
    void touch(Node node) {
        touched.add(node);
    }

    /** The nodes to clean up, in order. */
    List<Node> touched() {
        return touched.stream()
                .sorted(Comparator.comparing(node -> ranks.getOrDefault(node.name(), 0)))
                .toList();
    }

    void cleaned(Node node) {
        touched.remove(node);
    }
}
