package dev.cvs.health.internal.host;

import dev.cvs.Shell;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.Described;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.text.KeyValues;
import dev.cvs.result.Finding;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks for Python packages, without importing or installing any. */
public final class PythonPackagesCheck extends Described implements Check {
    private static final String NAME = "python-packages";

    public PythonPackagesCheck() {
        super(NAME, "Python packages are installed, in the versions asked for.", List.of());
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        List<String> packages = all(config);
        return packages.isEmpty()
                ? List.of()
                : List.of(Probe.of(NAME, ProbeScripts.python(config.python(), "packages.py", packages))
                        .withSummary(Shell.path(config.python()) + " packages.py " + Shell.join(packages)));
    }

    @Override
    public void judge(Inspection node) {
        List<String> required = node.config().pythonPackages().orElseThrow().required();
        ProbeReading reading = node.reading(NAME);
        if (required.isEmpty() && reading.unavailable()) {
            node.confirm();
            node.report(Finding.warning("package", "no package was found: " + reading.explain()));
            return;
        }
        node.output(NAME).map(KeyValues::new).ifPresent(answers -> {
            List<String> packages = all(node.config());
            for (int i = 0; i < packages.size(); i++) {
                String wanted = packages.get(i);
                Optional<String> version = answers.text("found" + i);
                String lack = wanted + " " + answers.text("lacking" + i).orElse("could not be looked up");
                if (version.isPresent()) {
                    node.fact("python " + wanted, version.get());
                } else if (required.contains(wanted)) {
                    node.unavailable(lack);
                } else {
                    node.report(Finding.warning("package", lack));
                }
            }
            node.confirm();
        });
    }

    private static List<String> all(HealthConfig config) {
        return config.pythonPackages().stream()
                .flatMap(packages -> Stream.concat(packages.required().stream(), packages.wanted().stream()))
                .distinct()
                .toList();
    }
}
