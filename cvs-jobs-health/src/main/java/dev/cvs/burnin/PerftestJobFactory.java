package dev.cvs.burnin;

import dev.cvs.burnin.internal.perftest.PerftestReader;
import dev.cvs.burnin.internal.perftest.PerftestRecipe;
import dev.cvs.burnin.internal.translate.RocmIbperf;
import dev.cvs.translate.Translator;
import java.util.Optional;
import java.util.ServiceLoader;

/** The {@code perftest} job type. */
public final class PerftestJobFactory extends ToolJobFactory<PerftestConfig> {
    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public PerftestJobFactory() {
        super(
                "perftest",
                "Measures RDMA bandwidth and latency on every rail with perftest.",
                PerftestConfig.class,
                PerftestReader.METRICS,
                PerftestRecipe::new,
                () -> new PerftestReader(false));
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new RocmIbperf());
    }
}
