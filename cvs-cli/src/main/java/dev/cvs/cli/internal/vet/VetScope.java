package dev.cvs.cli.internal.vet;

import com.google.common.base.Strings;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.options.ClusterOption;
import dev.cvs.cli.internal.options.ThisMachine;
import dev.cvs.cluster.Cluster;
import dev.cvs.internal.shared.Workload;
import dev.cvs.slurm.internal.shared.Allocation;
import dev.cvs.suite.Suite;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Which nodes a call of {@code cvs vet} covers, by where it was started.
 *
 * @param ownNodeOnly whether Slurm has started it on each node: under srun, or as a prolog, epilog or health check
 * @param step the tasks that share this node, if there are several
 * @param job the Slurm job that it runs in
 */
record VetScope(Cluster cluster, boolean ownNodeOnly, Optional<StepTasks> step, Optional<Long> job) {
    static VetScope of(Map<String, String> env, ClusterOption option, Plugins plugins) {
        String context = env.getOrDefault("SLURM_SCRIPT_CONTEXT", "");
        if (context.endsWith("_slurmctld")) {
            throw new ConfigException(
                    "the controller's prolog cannot reach the nodes; call cvs vet from Prolog instead");
        }
        Optional<Allocation> allocation = Allocation.from(env);
        Optional<Long> job = allocation.map(Allocation::jobId);
        Optional<String> slurmName = Optional.ofNullable(Strings.emptyToNull(env.get("SLURMD_NODENAME")));
        boolean script = context.endsWith("_slurmd")
                || context.endsWith("_task")
                || (allocation.isEmpty() && slurmName.isPresent());
        boolean task =
                !script && allocation.filter(own -> own.task().isPresent()).isPresent();
        if (option.file.isPresent()) {
            // The shell of 'srun --pty' is a step too, but has only one task.
            if (script || (task && !env.getOrDefault("SLURM_NTASKS", "1").equals("1"))) {
                throw new ConfigException(
                        "under srun or from a prolog, cvs vet covers its own node; to use --cluster, call it once instead");
            }
            return new VetScope(option.read(plugins), false, Optional.empty(), job);
        }
        if (allocation.isPresent() && !script && !task) {
            return new VetScope(option.read(plugins), false, Optional.empty(), job);
        }
        String name = slurmName.orElseGet(ThisMachine::name);
        // Any user may write to /tmp, and could block a gate that works there.
        Cluster own = Optional.ofNullable(env.get("RUNTIME_DIRECTORY"))
                .filter(folder -> script && folder.startsWith("/"))
                .map(folder -> ThisMachine.as(name).toBuilder().workDir(folder).build())
                .orElseGet(() -> ThisMachine.as(name));
        return new VetScope(own, script || task, task ? StepTasks.of(env, name) : Optional.empty(), job);
    }

    /** Refuses a job that would need the other nodes. */
    void check(Suite suite) {
        List<String> crossing = suite.jobs().stream()
                .filter(spec -> ownNodeOnly
                        && !Workload.of(spec.factory(), spec.config()).judgesNodesAlone())
                .map(spec ->
                        "job '" + spec.name() + "' is a gate across nodes, but under srun or from a prolog cvs vet sees"
                                + " only its own node; call it once in the batch script instead, without srun")
                .distinct()
                .toList();
        if (!crossing.isEmpty()) {
            throw new ConfigException(crossing);
        }
    }
}
