package dev.cvs.rccl;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import dev.cvs.ByteSize;
import dev.cvs.jobs.internal.ExtraArgs;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import dev.cvs.rccl.internal.config.Criteria;
import dev.cvs.rccl.internal.config.SizeSweep;
import java.util.List;
import java.util.Set;

/** What an {@link RcclConfig} must satisfy. Each message starts with the key, so that its line is reported. */
final class RcclRules {
    /** The benchmark takes the last of an option, and a factor rather than an increment. */
    private static final ImmutableMap<String, String> KEYS_BY_OPTION = ImmutableMap.of(
            "-b.*|--minbytes.*", "min_size",
            "-e.*|--maxbytes.*", "max_size",
            "-[fi].*|--step(factor|bytes).*", "step_factor",
            "-t.*|--nthreads.*", "threads_per_rank",
            "-g.*|--ngpus.*", "gpus_per_thread",
            "-d.*|--datatype.*", "types");

    private RcclRules() {}

    static void check(RcclConfig config) {
        checkLaunches(config.collectives(), config.types());
        checkSizes(config);
        checkArgument(config.ranksPerNode() >= 0, "ranks_per_node cannot be negative");
        checkArgument(config.threadsPerRank() >= 1, "threads_per_rank must be at least 1");
        checkArgument(config.gpusPerThread() >= 1, "gpus_per_thread must be at least 1");
        checkArgument(config.iterations() >= 1, "iterations must be at least 1");
        checkArgument(config.warmupIterations() >= 0, "warmup_iterations cannot be negative");
        checkArgument(config.pml().isEmpty() || !config.mca().containsKey("pml"), "pml is also set under mca");
        ExtraArgs.refuseClashes(config.extraArgs(), KEYS_BY_OPTION);
        config.hcas()
                .forEach(hca -> checkArgument(hca.matches("[\\w.-]+(:\\d+)?"), "hcas: '%s' is not one device", hca));
        checkArgument(
                config.resultFile().filter(file -> !file.matches("[/~].*[^/]")).isEmpty(),
                "result_file must be a file's path from / or ~, since the work folder is removed");
    }

    private static void checkLaunches(List<String> collectives, List<String> types) {
        checkArgument(!collectives.isEmpty(), "collectives is empty");
        checkArgument(!types.isEmpty(), "types is empty");
        checkArgument(
                collectives.stream().map(BenchmarkNames::collective).distinct().count() == collectives.size(),
                "collectives has one twice");
        checkArgument(Set.copyOf(types).size() == types.size(), "types has one twice");
        for (String name : collectives) {
            checkArgument(name.matches("\\w+"), "collectives: '%s' is not the name of a collective", name);
        }
        types.forEach(BenchmarkNames::checkType);
    }

    private static void checkSizes(RcclConfig config) {
        SizeSweep sweep = SizeSweep.of(config);
        Criteria criteria = Criteria.of(config);
        sweep.check();
        criteria.check();
        List<Long> sizes = sweep.sizes();
        for (ByteSize size : config.dipSizes()) {
            checkArgument(sizes.contains(size.bytes()), "dip_sizes: %s is not a size of the sweep", size);
        }
        checkArgument(
                sizes.size() > 1 || !criteria.seeksDips(), "a dip needs at least two sizes, but the sweep has one");
    }
}
