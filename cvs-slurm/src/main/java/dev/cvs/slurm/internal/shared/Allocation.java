package dev.cvs.slurm.internal.shared;

import com.google.common.primitives.Longs;
import dev.cvs.ConfigException;
import dev.cvs.internal.shared.HostList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The Slurm job inside which this program runs, as its environment describes it.
 *
 * @param jobId the job's number
 * @param nodes the allocated nodes, in Slurm's order
 * @param task this task's number in its step; present only under {@code srun}
 */
public record Allocation(long jobId, List<String> nodes, OptionalInt task) {
    /** The batch script, the interactive shell and the like have step ids from here up. */
    private static final long FIRST_SPECIAL_STEP = 0xfffffff0L;

    public Allocation {
        nodes = List.copyOf(nodes);
    }

    /**
     * The allocation of a process with this environment, such as {@code System.getenv()}, if it has one.
     *
     * @throws ConfigException if Slurm's variables cannot be read
     */
    public static Optional<Allocation> from(Map<String, String> env) {
        Optional<Long> job = number(env, "SLURM_JOB_ID").or(() -> number(env, "SLURM_JOBID"));
        Optional<String> hosts = text(env, "SLURM_JOB_NODELIST").or(() -> text(env, "SLURM_NODELIST"));
        if (job.isEmpty() || hosts.isEmpty()) {
            return Optional.empty();
        }
        // A batch script has SLURM_PROCID too, so it takes a step id to show that srun started this process.
        boolean inStep = text(env, "SLURM_STEP_ID")
                .map(Longs::tryParse)
                .filter(step -> step >= 0 && step < FIRST_SPECIAL_STEP)
                .isPresent();
        OptionalInt task = inStep
                ? number(env, "SLURM_PROCID").stream().mapToInt(Long::intValue).findAny()
                : OptionalInt.empty();
        try {
            return Optional.of(new Allocation(job.get(), HostList.expand(hosts.get()), task));
        } catch (IllegalArgumentException e) {
            throw new ConfigException("SLURM_JOB_NODELIST: " + e.getMessage());
        }
    }

    private static Optional<String> text(Map<String, String> env, String name) {
        return Optional.ofNullable(env.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    private static Optional<Long> number(Map<String, String> env, String name) {
        return text(env, name).map(value -> {
            if (!value.matches("\\d{1,10}")) {
                throw new ConfigException(name + " is '" + value + "', which is not a number");
            }
            return Long.valueOf(value);
        });
    }
}
