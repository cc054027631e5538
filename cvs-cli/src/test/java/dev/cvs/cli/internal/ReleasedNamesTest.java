package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Cluster;
import dev.cvs.health.Check;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.ConfigKey;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import dev.cvs.result.Threshold;
import dev.cvs.suite.Locate;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Users' files and scripts hold these names. Lines are added to names.txt, and never changed or removed. */
class ReleasedNamesTest {
    private final Plugins plugins = Plugins.load();
    private final Set<String> offered = new TreeSet<>();

    @Test
    void everyReleasedNameStillExistsAndEveryNewOneIsListed() {
        noteCommands();
        noteKeys("cluster", Cluster.class);
        noteKeys("threshold", Threshold.class);
        noteKeys("locate", Locate.class);
        plugins.jobTypes().forEach(this::noteJobType);
        plugins.backEnds().forEach(backEnd -> offered.add("orchestrator " + backEnd.name()));
        plugins.watchers().forEach(watcher -> offered.add("watcher " + watcher.name()));
        plugins.reporters().forEach(reporter -> offered.add("report " + reporter.fileName()));
        for (Check check : ChosenChecks.registry().all()) {
            offered.add("check " + check.name());
            check.metrics().forEach(metric -> noteMetric("check " + check.name(), metric));
        }
        Set<String> released = Set.copyOf(
                Bundled.text(getClass(), "format-1/names.txt").lines().toList());

        assertThat(Sets.difference(released, offered))
                .as("released names that are gone")
                .isEmpty();
        assertThat(String.join("\n", Sets.difference(offered, released)))
                .as("lines to add to names.txt")
                .isEmpty();
    }

    private void noteCommands() {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        CvsCommand.commands(new Terminal(nowhere, nowhere, false, 80), plugins)
                .getSubcommands()
                .forEach((name, command) -> command.getCommandSpec()
                        .optionsMap()
                        .keySet()
                        .forEach(flag -> offered.add("cvs " + name + " " + flag)));
    }

    private void noteJobType(TrainingJobFactory<?> type) {
        noteKeys("type " + type.type(), type.configClass());
        type.logFormat().ifPresent(format -> noteKeys("verify " + type.type(), format.settingsClass()));
        new JobTypeStarter(type, plugins)
                .metrics()
                .keySet()
                .forEach(metric -> noteMetric("type " + type.type(), metric));
    }

    private void noteKeys(String owner, Class<?> configClass) {
        offered.add(owner);
        for (ConfigKey key : ConfigKey.of(configClass)) {
            String line = owner + " key " + key.path();
            offered.add(line + ": " + (key.required() ? "required " : "") + key.form());
            key.choices().forEach(choice -> offered.add(line + " = " + choice));
        }
    }

    private void noteMetric(String owner, Metric metric) {
        offered.add(owner + " metric " + metric.name() + " [" + metric.unit() + "]");
        metric.labels().forEach(label -> offered.add(owner + " label " + label));
    }
}
