package dev.cvs.health.internal.host;

import dev.cvs.Shell;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.Described;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.text.KeyValues;
import dev.cvs.internal.shared.PartDetails;
import dev.cvs.jobs.internal.NodeDiscovery;
import java.util.List;

/** Lists the programs that jobs drive. It judges nothing, so only an inventory runs it. */
public final class ToolsCheck extends Described implements Check {
    private static final String NAME = "tools";

    public ToolsCheck() {
        super(NAME, "The programs that are installed.", List.of());
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        return List.of(Probe.of(
                NAME,
                "PATH+=" + NodeDiscovery.COLLECTIVE_FOLDERS + "\npython=" + Shell.path(config.python()) + "\n"
                        + ProbeScripts.shell("tools.sh")));
    }

    @Override
    public void judge(Inspection node) {
        node.output(NAME).map(KeyValues::new).ifPresent(seen -> {
            node.confirm();
            seen.all("tool").forEach(name -> node.part(PlatformParts.software(name, PartDetails.INSTALLED)));
            seen.text("torch").ifPresent(version -> node.part(PlatformParts.software("torch", version)));
        });
    }
}
