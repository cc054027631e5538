package dev.cvs.health.internal.host;

import dev.cvs.Shell;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.internal.Described;
import dev.cvs.internal.shared.Durations;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Connects to the configured ports. */
public final class TcpCheck extends Described implements Check {
    private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(3);

    public TcpCheck() {
        super("tcp", "A host and port can be reached.", List.of());
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        List<Probe> probes = new ArrayList<>();
        for (HealthConfig.Target target : config.tcp()) {
            String socket = Shell.quote("/dev/tcp/" + target.host() + "/" + target.port());
            probes.add(Probe.of(String.valueOf(probes.size()), "exec 3<>" + socket)
                    .withSummary("connect to " + target.host() + ":" + target.port())
                    .withTimeout(target.timeout().orElse(USUAL_TIMEOUT)));
        }
        return probes;
    }

    @Override
    public void judge(Inspection node) {
        List<HealthConfig.Target> targets = node.config().tcp();
        for (int i = 0; i < targets.size(); i++) {
            ProbeReading reading = node.reading(String.valueOf(i));
            if (reading.succeeded()) {
                node.confirm();
                continue;
            }
            Optional<LogLine> complaint = reading.errors().stream().findFirst();
            String why = reading.hung()
                    ? "no answer within " + Durations.format(reading.limit())
                    : complaint
                            .map(line -> line.text().replaceFirst(".*: ", ""))
                            .orElse("it failed");
            String target = targets.get(i).host() + ":" + targets.get(i).port();
            String message = "cannot connect to " + target + ": " + why;
            // A name that nobody knows is more likely mistyped than a fault of this node.
            node.report(Finding.of(why.contains("not known") ? Verdict.ERROR : Verdict.FAIL, "tcp", message)
                    .shownBy(complaint.orElse(null)));
        }
    }
}
