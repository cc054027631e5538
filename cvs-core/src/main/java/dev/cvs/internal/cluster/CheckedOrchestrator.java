package dev.cvs.internal.cluster;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.cvs.CvsException;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Completion;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.Endpoint;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Ranks;
import dev.cvs.internal.shared.HostList;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets jobs run on an orchestrator that implements only the calls they make, as a mock does. It supplies the views that are
 * missing, by dropping the answers of other nodes, and names any other call that gives no answer.
 *
 * @param narrowedTo present for a view of some nodes that the delegate could not give
 */
public record CheckedOrchestrator(Orchestrator delegate, Optional<List<Node>> narrowedTo) implements Orchestrator {
    public static CheckedOrchestrator over(Orchestrator orchestrator) {
        return orchestrator instanceof CheckedOrchestrator checked
                ? checked
                : new CheckedOrchestrator(orchestrator, Optional.empty());
    }

    /** Whether it makes views of its own, as a real one does. */
    public static boolean hasViews(Orchestrator orchestrator) {
        return isView(orchestrator.host());
    }

    @Override
    public List<Node> nodes() {
        return narrowedTo.orElseGet(() -> present("nodes()", delegate.nodes()));
    }

    @Override
    public List<ExecResult> exec(Command command) {
        return own("exec()", delegate.exec(command), command);
    }

    @Override
    public List<ExecResult> execEach(Map<String, Command> commands) {
        List<ExecResult> results = delegate.execEach(commands);
        return commands.isEmpty()
                ? List.of()
                : own("execEach()", results, commands.values().iterator().next());
    }

    @Override
    public ProcessGroup start(String name, Command command) {
        return group("start()", delegate.start(name, command), command);
    }

    @Override
    public ProcessGroup startEach(String name, Map<String, Command> commands) {
        ProcessGroup group = delegate.startEach(name, commands);
        return commands.isEmpty()
                ? ProcessGroup.of()
                : group("startEach()", group, commands.values().iterator().next());
    }

    @Override
    public ProcessGroup startRanks(String name, Ranks ranks) {
        return group("startRanks()", delegate.startRanks(name, ranks), ranks.command());
    }

    @Override
    public Endpoint reach(String node, int port) {
        return Optional.ofNullable(delegate.reach(node, port)).orElseThrow(() -> noAnswer("reach()", ""));
    }

    @Override
    public List<ExecResult> upload(Path source, String destination) {
        return own("upload()", present("upload()", delegate.upload(source, destination)));
    }

    @Override
    public List<ExecResult> download(String source, Path folder) {
        return own("download()", present("download()", delegate.download(source, folder)));
    }

    @Override
    public CheckedOrchestrator on(List<String> names) {
        Orchestrator view = delegate.on(names);
        return isView(view) && Node.names(view.nodes()).equals(names)
                ? over(view)
                : new CheckedOrchestrator(delegate, Optional.of(NodeSelection.select(nodes(), names)));
    }

    @Override
    public CheckedOrchestrator host() {
        return viewOrThis(delegate.host());
    }

    @Override
    public CheckedOrchestrator inContainer(Container container) {
        return viewOrThis(delegate.inContainer(container));
    }

    @Override
    public CheckedOrchestrator forJob(String jobId, Map<String, String> env) {
        return viewOrThis(delegate.forJob(jobId, env));
    }

    @Override
    public List<ExecResult> cleanUp() {
        List<ExecResult> results = delegate.cleanUp();
        return isEmpty(results) ? List.of() : results;
    }

    @Override
    public void close() {
        delegate.close();
    }

    private CheckedOrchestrator viewOrThis(@Nullable Orchestrator view) {
        return view != null && isView(view) ? new CheckedOrchestrator(view, narrowedTo) : this;
    }

    private ProcessGroup group(String call, @Nullable ProcessGroup group, Command command) {
        if (group == null) {
            throw noAnswer(call, about(command));
        }
        return new ProcessGroup() {
            @Override
            public List<ProcessStatus> poll() {
                return own("the poll() of what " + call + " gives", group.poll(), command);
            }

            @Override
            public void stop() {
                group.stop();
            }
        };
    }

    private <T extends Completion> List<T> own(String call, @Nullable List<T> answers, Command command) {
        if (answers == null || isEmpty(answers)) {
            throw noAnswer(call, about(command));
        }
        return own(call, answers);
    }

    private <T extends Completion> List<T> own(String call, List<T> answers) {
        if (narrowedTo.isEmpty()) {
            return answers;
        }
        Set<String> names = Set.copyOf(Node.names(nodes()));
        List<T> own =
                answers.stream().filter(answer -> names.contains(answer.node())).toList();
        if (own.isEmpty()) {
            throw noAnswer(call, " for " + HostList.fold(Node.names(nodes())));
        }
        return own;
    }

    private static <T> List<T> present(String call, @Nullable List<T> answers) {
        if (answers == null || isEmpty(answers)) {
            throw noAnswer(call, "");
        }
        return answers;
    }

    private static boolean isView(@Nullable Orchestrator view) {
        return view != null && !isEmpty(view.nodes());
    }

    /** A deep stub is a list of size 0 that denies being empty. */
    private static boolean isEmpty(@Nullable List<?> list) {
        return list == null || list.size() == 0;
    }

    private static String about(Command command) {
        return " to '" + Ascii.truncate(CharMatcher.whitespace().trimAndCollapseFrom(command.script(), ' '), 80, "...")
                + "'";
    }

    private static CvsException noAnswer(String call, String detail) {
        return new CvsException("the orchestrator gave no answer" + detail + "; if it is a mock, stub " + call);
    }
}
