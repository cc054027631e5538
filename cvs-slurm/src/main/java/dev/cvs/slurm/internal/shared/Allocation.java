package dev.cvs.slurm.internal.shared;

import com.google.common.primitives.Longs;
import dev.cvs.ConfigException;
import dev.cvs.internal.shared.HostList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * The Slurm job inside which this program runs, as its environment describes it.
 *
 * @param jobId the job's number
 * @param components the nodes of each component, in Slurm's order; only a heterogeneous job has more than one
 * @param task this task's number in its step; present only under {@code srun}
 */
public record Allocation(long jobId, List<List<String>> components, OptionalInt task) {
    /** The batch script, the interactive shell and the like have step ids from here up. */
    private static final long FIRST_SPECIAL_STEP = 0xfffffff0L;

    private static final String COMPONENT = "SLURM_JOB_NODELIST_HET_GROUP_";

    public Allocation {
        components = components.stream().map(List::copyOf).toList();
    }

    /** The nodes of all components. */
    public List<String> nodes() {
        return components.stream().flatMap(List::stream).distinct().toList();
    }

    /**
     * The allocation of a process with this environment, such as {@code System.getenv()}, if it has one.
     *
     * @throws ConfigException if Slurm's variables cannot be read
     */
    public static Optional<Allocation> from(Map<String, String> env) {
        Optional<Long> job = number(env, "SLURM_JOB_ID").or(() -> number(env, "SLURM_JOBID"));
        Optional<String> hosts = text(env, "SLURM_JOB_NODELIST")
                .or(() -> text(env, "SLURM_NODELIST"))
                .or(() -> text(env, COMPONENT + 0));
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
            // The plain variables of a heterogeneous job describe only its first component, if they are set at all.
            List<List<String>> components = Stream.iterate(0, index -> index + 1)
                    .map(index -> text(env, COMPONENT + index))
                    .takeWhile(Optional::isPresent)
                    .map(list -> HostList.expand(list.orElseThrow()))
                    .toList();
            return Optional.of(
                    components.isEmpty()
                            ? new Allocation(job.get(), List.of(HostList.expand(hosts.get())), task)
                            : new Allocation(
                                    number(env, "SLURM_JOB_ID_HET_GROUP_0").orElse(job.get()), components, task));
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
