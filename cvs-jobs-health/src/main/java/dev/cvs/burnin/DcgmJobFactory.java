package dev.cvs.burnin;

import com.google.common.base.Joiner;
import dev.cvs.burnin.internal.PerNodeRecipe;
import dev.cvs.burnin.internal.ToolRecipe;
import dev.cvs.burnin.internal.dcgm.DcgmReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** The {@code dcgm} job type. */
public final class DcgmJobFactory extends ToolJobFactory<DcgmConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public DcgmJobFactory() {
        super(
                "dcgm",
                "Runs NVIDIA's DCGM diagnostic on every GPU.",
                DcgmConfig.class,
                DcgmReader.METRICS,
                DcgmJobFactory::recipe,
                () -> new DcgmReader(1));
    }

    private static ToolRecipe recipe(DcgmConfig config) {
        List<String> words = new ArrayList<>(List.of("diag", "-r", Integer.toString(config.level()), "-j"));
        if (!config.parameters().isEmpty()) {
            words.addAll(List.of("-p", Joiner.on(';').withKeyValueSeparator('=').join(config.parameters())));
        }
        words.addAll(config.extraArgs());
        return PerNodeRecipe.of(config, "dcgmi", Map.of("diag", words), () -> new DcgmReader(config.level()));
    }
}
