package dev.cvs.burnin.internal;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.SortedSetMultimap;
import com.google.common.collect.TreeMultimap;
import dev.cvs.Shell;
import dev.cvs.burnin.GpuToolConfig;
import dev.cvs.burnin.internal.config.FailPattern;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** One script on each node, which runs the tool once or several times. No node waits for another. */
public final class PerNodeRecipe implements ToolRecipe {
    private static final Duration SURVEY_TIMEOUT = Duration.ofMinutes(3);

    private static final Finding NOBODY_FINISHED = Finding.error(
            Finding.TIMEOUT, "time ran out before any node had passed, so timeout or idle_timeout may be too short");

    private final GpuToolConfig config;
    private final String survey;
    private final String script;
    private final String plan;
    private final Supplier<ToolReader> readers;
    private final Map<String, ToolRecipe.Task> tasks = new LinkedHashMap<>();
    private boolean started;

    /** The survey checks what the script needs, and the plan is what a dry run shows of the script. */
    public PerNodeRecipe(
            GpuToolConfig config, String survey, String script, List<String> plan, Supplier<ToolReader> readers) {
        this.config = config;
        this.survey = survey;
        this.script = script;
        this.plan = plan.stream()
                .map(line -> (config.sudo() ? "sudo -n -E " : "") + line)
                .collect(joining("\n"));
        this.readers = readers;
    }

    /** Runs a program once with each list of arguments. The keys name the sections of the log. */
    public static PerNodeRecipe of(
            GpuToolConfig config, String name, Map<String, List<String>> runs, Supplier<ToolReader> readers) {
        return of(config, name, "", runs, readers);
    }

    /** The same, after lines of shell that prepare the program's environment. */
    public static PerNodeRecipe of(
            GpuToolConfig config,
            String name,
            String preparation,
            Map<String, List<String>> runs,
            Supplier<ToolReader> readers) {
        String program = Shell.path(config.program().orElse(name));
        String find = "find_tool " + program + " program\n";
        String sections = runs.entrySet().stream()
                .map(run -> "section " + run.getKey() + " privileged \"$tool\" " + Shell.join(run.getValue()))
                .collect(joining("\n"));
        return new PerNodeRecipe(
                config,
                ToolScripts.of(find + "check_sudo"),
                ToolScripts.of(find + preparation + sections),
                runs.values().stream()
                        .map(words -> program + " " + Shell.join(words))
                        .toList(),
                readers);
    }

    @Override
    public Command survey() {
        return command(survey).withTimeout(SURVEY_TIMEOUT);
    }

    @Override
    public List<Finding> begin(JobContext context, List<ExecResult> surveys) {
        List<FailPattern> patterns = FailPattern.all(config.failPatterns());
        for (ExecResult answer : surveys) {
            tasks.put(
                    answer.node(),
                    new ToolRecipe.Task(
                            command(script),
                            new ProcessOutput(() -> readers.get().failingOn(patterns))));
        }
        return List.of();
    }

    @Override
    public Optional<ToolRecipe.Stage> next() {
        boolean first = !started;
        started = true;
        return first ? Optional.of(new ToolRecipe.Stage(ProcessGroup.MAIN, Map.of(), tasks)) : Optional.empty();
    }

    @Override
    public Outcome outcome() {
        Outcome.Builder outcome = Outcome.builder();
        SortedSetMultimap<String, String> facts = TreeMultimap.create();
        Map<String, Outcome> byNode = ImmutableMap.copyOf(
                Maps.transformValues(tasks, task -> task.transcript().outcome()));
        // Only a node that got through all of the work shows that the time was enough.
        boolean timeSufficed =
                byNode.values().stream().anyMatch(own -> own.findings().stream().noneMatch(Finding::blocks));
        byNode.forEach((node, own) -> {
            own.measurements().forEach(measurement -> outcome.addMeasurements(measurement.on(node)));
            own.findings()
                    .forEach(finding -> outcome.addFindings(
                            finding.code().equals(Finding.TIMEOUT) && !timeSufficed
                                    ? NOBODY_FINISHED
                                    : finding.on(node)));
            own.facts().forEach(facts::put);
        });
        facts.asMap().forEach((name, values) -> outcome.putFacts(name, String.join(", ", values)));
        return outcome.build();
    }

    @Override
    public String plan() {
        return plan;
    }

    private Command command(String text) {
        return Command.builder()
                .script(text)
                .putEnv("CVS_SUDO", config.sudo() ? "1" : "")
                .build();
    }
}
