package dev.cvs.health.internal.host;

import dev.cvs.Shell;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.Described;
import dev.cvs.result.Finding;
import java.util.List;

/** Runs the user's own commands. */
public final class ScriptCheck extends Described implements Check {
    public ScriptCheck() {
        super("script", "Commands of your own exit with 0.", List.of());
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        return config.script().stream()
                .map(script -> new Probe(
                        script.name(), Shell.strict(script.run()), script.run().strip(), script.timeout()))
                .toList();
    }

    @Override
    public void judge(Inspection node) {
        for (HealthConfig.Script script : node.config().script()) {
            ProbeReading reading = node.reading(script.name());
            if (reading.succeeded()) {
                node.confirm();
            } else if (reading.unavailable()) {
                node.unavailable(script.name() + ": " + reading.explain());
            } else {
                node.report(Finding.fail(script.name(), reading.explain())
                        .shownBy(reading.lastWords().orElse(null)));
            }
        }
    }
}
