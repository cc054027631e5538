package dev.cvs.slurm.internal;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.cvs.ConfigException;
import dev.cvs.backend.OrchestratorProvider;
import dev.cvs.backend.Transport;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.HostList;
import dev.cvs.slurm.internal.shared.Allocation;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;

/** Registers the Slurm back end. */
public final class SlurmProvider implements OrchestratorProvider {
    private static final String NO_ALLOCATION = "orchestrator 'slurm' works inside an allocation, and SLURM_JOB_ID"
            + " and SLURM_JOB_NODELIST are not set; use salloc, sbatch or 'cvs submit --job-cluster'";

    private final Map<String, String> env;

    /** For {@link ServiceLoader}. */
    public SlurmProvider() {
        this(System.getenv());
    }

    SlurmProvider(Map<String, String> env) {
        this.env = Map.copyOf(env);
    }

    @Override
    public String name() {
        return "slurm";
    }

    @Override
    public String description() {
        return "The nodes of the current Slurm allocation, through srun.";
    }

    @Override
    public Optional<Cluster> currentCluster() {
        return Allocation.from(env)
                .map(allocation -> Cluster.builder()
                        .orchestrator(name())
                        .nodes(Lists.transform(allocation.nodes(), Node::named))
                        .build());
    }

    @Override
    public Optional<String> whyNoCurrentCluster() {
        return Optional.of(NO_ALLOCATION);
    }

    @Override
    public Orchestrator open(Cluster cluster) {
        Allocation allocation = Allocation.from(env).orElseThrow(() -> new ConfigException(NO_ALLOCATION));
        if (allocation.task().orElse(0) > 0) {
            throw new ConfigException(
                    "one runner drives the whole allocation, but srun has started several; leave srun out");
        }
        Set<String> strangers =
                Sets.difference(new LinkedHashSet<>(Node.names(cluster.nodes())), Set.copyOf(allocation.nodes()));
        if (!strangers.isEmpty()) {
            throw new ConfigException("Slurm job " + allocation.jobId() + " has " + HostList.fold(allocation.nodes())
                    + ", not " + HostList.fold(strangers));
        }
        Srun srun = new Srun(allocation, env, cluster.connectTimeout());
        Cluster addressed = Cluster.builder()
                .from(cluster)
                .nodes(NodeAddresses.fillIn(cluster.nodes(), srun))
                .build();
        return Transport.orchestrate(addressed, new SlurmTransport(srun, cluster.nodes(), false));
    }
}
