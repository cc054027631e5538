package dev.cvs.burnin;

import com.google.common.base.Ascii;
import dev.cvs.burnin.internal.PerNodeRecipe;
import dev.cvs.burnin.internal.ToolRecipe;
import dev.cvs.burnin.internal.ToolScripts;
import dev.cvs.burnin.internal.transferbench.TransferBenchReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** The {@code transferbench} job type. */
public final class TransferBenchJobFactory extends ToolJobFactory<TransferBenchConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public TransferBenchJobFactory() {
        super(
                "transferbench",
                "Measures the links between a node's GPUs with TransferBench.",
                TransferBenchConfig.class,
                TransferBenchReader.METRICS,
                TransferBenchJobFactory::recipe,
                TransferBenchReader::new);
    }

    private static ToolRecipe recipe(TransferBenchConfig config) {
        Map<String, List<String>> runs = new LinkedHashMap<>();
        for (TransferBenchConfig.Preset preset : config.presets()) {
            String name = Ascii.toLowerCase(preset.name());
            runs.put(
                    name,
                    config.size()
                            .map(size -> List.of(name, Long.toString(size.bytes())))
                            .orElse(List.of(name)));
        }
        return PerNodeRecipe.of(
                config, "TransferBench", ToolScripts.file("transferbench.sh"), runs, TransferBenchReader::new);
    }
}
