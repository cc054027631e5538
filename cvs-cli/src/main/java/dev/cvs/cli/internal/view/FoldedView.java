package dev.cvs.cli.internal.view;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.State;
import dev.cvs.internal.shared.HostList;
import dev.cvs.result.Verdict;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Shows the answers of many nodes, with identical ones folded under a host list. */
public final class FoldedView {
    private FoldedView() {}

    public static void printOutput(PrintWriter out, List<ExecResult> results, Function<ExecResult, String> stream) {
        fold(results, stream).forEach((text, nodes) -> {
            if (!text.isEmpty()) {
                out.println(heading(nodes));
                out.print(Terminal.harmless(text));
                out.print(text.endsWith("\n") ? "" : "\n");
            }
        });
        out.flush();
    }

    /** Returns the exit code for the results. Any non-zero exit is a failure here, whatever its number. */
    public static int printFailures(PrintWriter err, List<ExecResult> results) {
        List<ExecResult> failures =
                results.stream().filter(result -> !result.succeeded()).toList();
        fold(failures, ExecResult::describe)
                .forEach((how, nodes) -> err.println(HostList.fold(nodes) + ": " + Terminal.harmless(how)));
        return ExitCode.of(failures.stream()
                .map(result -> result.exitCode().orElse(0) != 0 || result.state() == State.TIMED_OUT
                        ? Verdict.FAIL
                        : Verdict.ERROR)
                .reduce(Verdict.PASS, Verdict::worst));
    }

    static String heading(List<String> nodes) {
        return "--- " + HostList.fold(nodes) + (nodes.size() > 1 ? " (" + nodes.size() + ")" : "") + " ---";
    }

    private static Map<String, List<String>> fold(List<ExecResult> results, Function<ExecResult, String> key) {
        return results.stream().collect(groupingBy(key, LinkedHashMap::new, mapping(ExecResult::node, toList())));
    }
}
