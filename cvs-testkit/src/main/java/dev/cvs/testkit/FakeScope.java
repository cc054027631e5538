package dev.cvs.testkit;

import static java.util.stream.Collectors.toMap;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.Container;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Where the commands of one view of a {@link FakeOrchestrator} run.
 *
 * @param jobId empty outside a job
 * @param nodes all of the job's
 */
record FakeScope(
        String jobId,
        List<String> nodes,
        String list,
        Map<String, Integer> ranks,
        Map<String, String> env,
        Optional<Container> container) {

    FakeScope(String jobId, List<String> nodes, Map<String, String> env, Optional<Container> container) {
        this(
                jobId,
                nodes,
                String.join(",", nodes),
                IntStream.range(0, nodes.size()).boxed().collect(toMap(nodes::get, rank -> rank)),
                env,
                container);
    }

    FakeScope within(Optional<Container> other) {
        return new FakeScope(jobId, nodes, list, ranks, env, other);
    }

    /** The command as the node would get it. */
    FakeCommand asked(String node, Command command) {
        Map<String, String> all = new LinkedHashMap<>();
        if (!jobId.isEmpty()) {
            all.put("CVS_JOB_ID", jobId);
            all.put("CVS_NODE", node);
            all.put("CVS_NODE_RANK", Integer.toString(ranks.getOrDefault(node, -1)));
            all.put("CVS_NODES", list);
            all.put("CVS_HEAD", nodes.get(0));
            all.put("CVS_WORK_DIR", workFolder());
        }
        container.ifPresent(inside -> all.putAll(inside.env()));
        all.putAll(env);
        all.putAll(command.env());
        return new FakeCommand(node, command.script(), all, command.stdin(), container);
    }

    String workFolder() {
        return "/work/" + jobId;
    }

    String resolve(String path) {
        if (path.startsWith("/") || path.startsWith("~")) {
            return path;
        }
        return (jobId.isEmpty() ? "~" : workFolder()) + "/" + path;
    }
}
