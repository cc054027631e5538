package dev.cvs.cli.internal;

import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Table;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.health.Check;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.internal.shared.ConfigKey;
import dev.cvs.internal.shared.Registry;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** {@code cvs list}. */
@CommandLine.Command(
        name = "list",
        description = "Show the job types and other plug-ins, or one job type's keys and metrics.")
final class ListCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "TYPE", description = "A job type.")
    Optional<String> type = Optional.empty();

    private final Terminal terminal;
    private final Plugins plugins;

    ListCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        if (type.isPresent()) {
            show(plugins.jobType(type.get()));
            return ExitCode.PASS;
        }
        section("Job types", plugins.jobTypes(), factory -> List.of(factory.type(), factory.description()));
        section("Orchestrators", plugins.backEnds(), backEnd -> List.of(backEnd.name(), backEnd.description()));
        Registry<Check> checks = ChosenChecks.registry();
        section("Health checks", checks.all(), check -> List.of(check.name(), check.description()));
        section("Watchers", plugins.watchers(), watcher -> List.of(watcher.name(), watcher.description()));
        section("Reports", plugins.reporters(), reporter -> List.of(reporter.fileName()));
        terminal.out()
                .println(
                        "'cvs list TYPE' shows a job type's keys and metrics, and 'cvs init TYPE' writes a suite for it.");
        terminal.warn(plugins.problems());
        terminal.warn(checks.problems());
        return ExitCode.PASS;
    }

    private void show(TrainingJobFactory<?> factory) {
        terminal.out().println(factory.type() + ": " + factory.description() + "\n");
        section("Keys under config", ConfigKey.of(factory.configClass()), ListCommand::describe);
        Map<Metric, List<String>> metrics = new JobTypeStarter(factory, plugins).metrics();
        section(
                "Metrics of the suite that 'cvs init " + factory.type() + "' writes",
                List.copyOf(metrics.entrySet()),
                metric -> describe(metric.getKey(), metric.getValue()));
        if (metrics.isEmpty()) {
            terminal.out().println("Its metrics, if it has any, depend on values that only you can give.\n");
        }
        factory.logFormat()
                .ifPresent(format -> section(
                        "Keys for cvs verify --set", ConfigKey.of(format.settingsClass()), ListCommand::describe));
    }

    private static List<String> describe(Metric metric, List<String> keys) {
        String direction = switch (metric.better()) {
            case HIGHER -> "Higher is better.";
            case LOWER -> "Lower is better.";
            case NEITHER -> "";
        };
        String labels = metric.labels().isEmpty() ? "" : " Labels: " + String.join(", ", metric.labels()) + ".";
        String condition = keys.isEmpty() ? "" : " Only with " + String.join(" and ", keys) + ".";
        return List.of(metric.name(), metric.unit(), (direction + labels + condition).strip());
    }

    static List<String> describe(ConfigKey key) {
        String note = key.required()
                ? " Required."
                : key.defaultValue().map(value -> " Default: " + value + ".").orElse("");
        String choices = key.choices().isEmpty() ? "" : " One of " + String.join(", ", key.choices()) + ".";
        return List.of(key.path(), key.form(), (key.help() + choices + note).strip());
    }

    private <T> void section(String title, List<T> items, Function<T, List<String>> row) {
        if (!items.isEmpty()) {
            terminal.out().println(title + ":");
            Table.lines(items.stream().map(row).toList())
                    .forEach(line -> terminal.out().println("  " + line));
            terminal.out().println();
        }
    }
}
