package dev.cvs.rccl.internal.run;

import com.google.common.base.Splitter;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks in one round trip that every node has the environment script and the programs, how they write JSON, and whether it has UCX. */
final class Preflight {
    private static final String MARK = "cvs-rccl ";

    /** What is wrong, and the flag that makes each collective's program write JSON, where it has one. */
    record Report(List<Finding> findings, Map<String, String> jsonFlags, Network network) {}

    private Preflight() {}

    static Command command(RcclConfig config, Map<String, String> env) {
        StringBuilder script = new StringBuilder(Network.probe(config));
        config.envScript()
                .ifPresent(file -> script.append("[ -r %s ] || { echo %s >&2; exit 1; }\n"
                        .formatted(Shell.path(file), Shell.quote("env_script " + file + " cannot be read"))));
        script.append(Launch.environment(config, new Network(config, false), env))
                .append('\n');
        // Running the program to ask would start MPI and touch the GPUs, so its text is searched instead.
        script.append("""
                check() {
                  path=$(command -v "$2") && [ -x "$path" ] || { echo "$2 is missing or not executable; set tests_dir" >&2; exit 1; }
                  flag=none
                  if grep -qa rccl_output_file "$path"; then flag=-X; elif grep -qa -e --output_format "$path"; then flag=-x; fi
                  printf '\\n%%s\\n' "%s$1 $flag"
                }
                """.formatted(MARK));
        Launch.all(config).stream()
                .map(launch -> "check " + launch.collective() + " " + launch.program() + "\n")
                .distinct()
                .forEach(script::append);
        return Command.of(script.toString()).withTimeout(Duration.ofMinutes(2));
    }

    static Report read(List<ExecResult> results, RcclConfig config) {
        List<Finding> findings = new ArrayList<>();
        Map<String, Set<String>> flags = new HashMap<>();
        for (ExecResult result : results) {
            List<String> answers = result.stdout()
                    .lines()
                    .filter(line -> line.startsWith(MARK))
                    .toList();
            if (!result.succeeded()) {
                result.obstacle().ifPresent(findings::add);
            } else if (answers.size() != config.collectives().size()) {
                findings.add(Finding.error("not-run", "env_script exits instead of returning")
                        .on(result.node()));
            }
            for (String answer : answers) {
                List<String> words = Splitter.on(' ').splitToList(answer);
                flags.computeIfAbsent(words.get(1), collective -> new HashSet<>())
                        .add(words.get(2));
            }
        }
        // Every rank gets the same arguments, so JSON is asked for only where all nodes' builds agree.
        Map<String, String> agreed = new HashMap<>();
        flags.forEach((collective, seen) -> {
            if (seen.size() == 1 && !seen.contains("none")) {
                agreed.put(collective, seen.iterator().next());
            }
        });
        return new Report(findings, agreed, Network.chosen(config, results));
    }
}
