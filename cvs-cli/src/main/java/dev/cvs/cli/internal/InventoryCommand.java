package dev.cvs.cli.internal;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.options.ClusterOption;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.InventoryView;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.HostList;
import dev.cvs.ops.Acceptance;
import dev.cvs.result.Inventory;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cvs inventory}. */
@CommandLine.Command(name = "inventory", description = "Show what each node has.", sortOptions = false)
final class InventoryCommand implements Callable<Integer> {
    @Mixin
    ClusterOption cluster = new ClusterOption();

    @Mixin
    SurveyOptions survey = new SurveyOptions();

    @Option(names = "--csv", description = "Print one row for each part, with its serial number.")
    boolean csv;

    @Option(names = "--json", description = "Print every part as JSON.")
    boolean json;

    private final Terminal terminal;
    private final Plugins plugins;

    InventoryCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        if (csv && json) {
            throw new ConfigException("give either --csv or --json");
        }
        try (Orchestrator nodes = cluster.open(plugins)) {
            Acceptance.Survey seen = survey.on(nodes).inventory();
            terminal.out()
                    .print(
                            json
                                    ? InventoryView.json(seen)
                                    : csv ? InventoryView.csv(seen.nodes()) : InventoryView.folded(seen.nodes()));
            terminal.warn(
                    Lists.transform(seen.trouble(), finding -> finding.node().orElse("") + ": " + finding.message()));
            Set<String> bare = Maps.filterValues(
                            seen.nodes(),
                            parts -> parts.ofKind(Inventory.Part.GPU).isEmpty())
                    .keySet();
            if (!bare.isEmpty()) {
                terminal.warn(List.of(HostList.fold(bare)
                        + ": no GPU was found; if there should be one, check its driver, and nvidia-smi or amd-smi"));
            }
            return seen.trouble().isEmpty() ? ExitCode.PASS : ExitCode.ERROR;
        }
    }
}
