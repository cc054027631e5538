package dev.cvs.burnin;

import dev.cvs.burnin.internal.rvs.RvsLaunch;
import dev.cvs.burnin.internal.rvs.RvsReader;
import dev.cvs.burnin.internal.translate.RocmHealth;
import dev.cvs.translate.Translator;
import java.util.Optional;
import java.util.ServiceLoader;

/** The {@code rvs} job type. */
public final class RvsJobFactory extends ToolJobFactory<RvsConfig> {

    /** For {@link ServiceLoader}, and for suites that are built in code. */
    public RvsJobFactory() {
        super(
                "rvs",
                "Stresses AMD GPUs with the ROCm Validation Suite.",
                RvsConfig.class,
                RvsReader.METRICS,
                RvsLaunch::recipe,
                RvsReader::new);
    }

    @Override
    public Optional<Translator> translator() {
        return Optional.of(new RocmHealth());
    }
}
