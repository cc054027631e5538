package dev.cvs.rccl.internal.run;

import com.google.common.base.Splitter;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.jobs.internal.LaunchChecks;
import dev.cvs.jobs.internal.NodeDiscovery;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Checks in one round trip that every node has what the keys name, and asks about its programs, GPUs and network. */
final class Preflight {
    private static final String FUNCTIONS =
            LaunchChecks.FUNCTIONS + Bundled.script(Preflight.class, "preflight.sh") + NodeDiscovery.GPUS;

    /** What is wrong, and the flag that makes each collective's program write JSON, where it has one. */
    record Report(List<Finding> findings, Map<String, String> jsonFlags, NetworkOptions network) {}

    private Preflight() {}

    static Command command(NetworkOptions asked, Map<String, String> env) {
        RcclConfig config = asked.config();
        StringBuilder script = new StringBuilder(asked.probeMpi());
        config.envScript()
                .ifPresent(file -> script.append("[ -r %s ] || { echo %s >&2; exit 1; }\n"
                        .formatted(Shell.path(file), Shell.quote("env_script " + file + " cannot be read"))));
        script.append(Launch.environment(config, asked, env))
                .append(FUNCTIONS)
                .append(asked.probeDevices())
                .append("answer gpus \"$(count_gpus)\"\n");
        Launch.all(config).stream()
                .map(launch -> "check " + launch.collective() + " " + launch.program() + "\n")
                .distinct()
                .forEach(script::append);
        return Command.of(script.toString()).withTimeout(Duration.ofMinutes(2));
    }

    static Report read(List<ExecResult> results, NetworkOptions asked) {
        List<Finding> findings = new ArrayList<>();
        Map<String, Set<String>> flags = new HashMap<>();
        for (ExecResult result : results) {
            List<String> answers = answers(result, "rccl").toList();
            if (!result.succeeded()) {
                result.obstacle().ifPresent(findings::add);
            } else if (answers.size() != asked.config().collectives().size()) {
                findings.add(Finding.error(
                                "not-run",
                                asked.config().envScript().isPresent()
                                        ? "env_script exits instead of returning"
                                        : "the checks gave no answer")
                        .on(result.node()));
            }
            for (String answer : answers) {
                List<String> words = Splitter.on(' ').splitToList(answer);
                flags.computeIfAbsent(words.get(0), collective -> new HashSet<>())
                        .add(words.get(1));
            }
        }
        // Every rank gets the same arguments, so JSON is asked for only where all nodes' builds agree.
        Map<String, String> agreed = new HashMap<>();
        flags.forEach((collective, seen) -> {
            if (seen.size() == 1 && !seen.contains("none")) {
                agreed.put(collective, seen.iterator().next());
            }
        });
        return new Report(findings, agreed, asked.answered(results));
    }

    /** What a node said on a subject. */
    static Stream<String> answers(ExecResult result, String subject) {
        String mark = "cvs-" + subject + " ";
        return result.stdout().lines().filter(line -> line.startsWith(mark)).map(line -> line.substring(mark.length()));
    }
}
