package dev.cvs.internal.container;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.RandomTokens;
import dev.cvs.internal.cluster.NodeScripts;
import dev.cvs.internal.cluster.SetupFailures;
import dev.cvs.internal.shared.Bundled;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Moves files to and from the containers' own file systems. A path in the work folder is the host's too; any other goes
 * through a folder on the host and a tar stream.
 */
final class ContainerFiles {
    private static final String RECEIVE = "{\n" + NodeScripts.STAGE_UPLOAD + "} >/dev/null || exit\n"
            + Bundled.script(ContainerFiles.class, "receive.sh");
    private static final Duration TIMEOUT = Duration.ofHours(1);

    private final Orchestrator hosts;
    private final Map<String, ContainerExec> containerExecs;
    private final String staging = "../transfer-" + RandomTokens.next();

    /** The nodes all have a container. */
    ContainerFiles(ContainerJob job, List<String> nodes) {
        hosts = job.outside.on(nodes);
        containerExecs = Maps.filterKeys(job.access().containerExecs(), Set.copyOf(nodes)::contains);
    }

    List<ExecResult> upload(Path source, String destination) {
        if (isShared(destination)) {
            return hosts.upload(source, destination);
        }
        String name = String.valueOf(source.toAbsolutePath().normalize().getFileName());
        String receive = Bundled.withArguments(
                RECEIVE, Shell.path(destination), Shell.quote(name), Files.isDirectory(source) ? "folder" : "file");
        String feed = "< <(printf %s " + Shell.quote(ContainerExec.input(receive, "")) + "; tar -C " + staging
                + " -cf - " + Shell.quote("./" + name) + ")";
        return then(
                hosts.upload(source, staging + "/"),
                nodes -> run(
                        nodes,
                        "uploading to " + destination,
                        "trap 'rm -rf " + staging + "' EXIT; run_inside " + feed,
                        ""));
    }

    List<ExecResult> download(String source, Path folder) {
        if (isShared(source)) {
            return hosts.download(source, folder);
        }
        String name = CharMatcher.is('/').trimTrailingFrom(source).replaceFirst(".*/", "");
        String send = "path=" + Shell.path(source)
                + "; cd \"$(dirname \"$path\")\" && tar -chf - \"./$(basename \"$path\")\"";
        List<ExecResult> staged = run(
                Node.names(hosts.nodes()),
                "downloading " + source,
                "set -o pipefail; mkdir " + staging + " && run_inside | tar -C " + staging + " -xof -",
                ContainerExec.input(send, ""));
        // The staging folder goes with the job's.
        return then(staged, nodes -> hosts.on(nodes).download(staging + "/" + name, folder));
    }

    private boolean isShared(String path) {
        return !path.matches("[/~].*|(.*/)?\\.\\.(/.*)?")
                && containerExecs.values().stream().allMatch(ContainerExec::shared);
    }

    private List<ExecResult> run(List<String> nodes, String what, String script, String stdin) {
        return hosts
                .execEach(Maps.toMap(
                        nodes,
                        node -> Command.of(
                                        requireNonNull(containerExecs.get(node)).functions() + script)
                                .withStdin(stdin)
                                .withTimeout(TIMEOUT)))
                .stream()
                .map(result -> SetupFailures.judged(result, what))
                .toList();
    }

    /** Takes the second step on the nodes where the first succeeded. */
    private static List<ExecResult> then(List<ExecResult> first, Function<List<String>, List<ExecResult>> second) {
        List<String> going = first.stream()
                .filter(ExecResult::succeeded)
                .map(ExecResult::node)
                .toList();
        return Stream.concat(
                        first.stream().filter(result -> !result.succeeded()),
                        going.isEmpty() ? Stream.empty() : second.apply(going).stream())
                .toList();
    }
}
