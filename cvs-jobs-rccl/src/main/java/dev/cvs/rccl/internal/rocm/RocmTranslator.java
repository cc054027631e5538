package dev.cvs.rccl.internal.rocm;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.cvs.ByteSize;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import dev.cvs.rccl.internal.config.SizeSweep;
import dev.cvs.rccl.internal.read.RcclMetrics;
import dev.cvs.rccl.internal.read.Row;
import dev.cvs.translate.Section;
import dev.cvs.translate.Translator;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Translates ROCm CVS's {@code rccl} configuration: one job for its perf suite, and a matrix for each collective of its regression suite. */
public record RocmTranslator() implements Translator {
    private static final ImmutableList<String> PERF_COLLECTIVES = ImmutableList.of(
            "all_reduce",
            "all_gather",
            "scatter",
            "gather",
            "reduce_scatter",
            "sendrecv",
            "alltoall",
            "alltoallv",
            "broadcast");

    @Override
    public boolean recognizes(Section file) {
        return file.keys().contains("rccl");
    }

    @Override
    public List<Map<String, Object>> jobs(Section file, List<String> nodes) {
        return new Reading(file.section("rccl"), nodes).jobs();
    }

    private static final class Reading {
        private final Section rccl;
        private final Section test;
        private final Section checks;
        private final Map<String, Object> config = new LinkedHashMap<>();
        private final Map<String, String> env = new LinkedHashMap<>();
        private final List<String> watchers = new ArrayList<>();
        private final List<String> types;
        private final List<Long> sweep;
        private final int ranks;
        private final boolean oneNode;

        Reading(Section rccl, List<String> nodes) {
            this.rccl = rccl;
            oneNode = nodes.size() == 1;
            test = rccl.section("rccl_test_params");
            checks = rccl.section("cvs_params");
            types = or(test.texts("data_types"), List.of("float"));
            sweep = benchmark();
            ranks = mpi(rccl.section("mpi_params"), nodes);
            if (checks.value("cluster_snapshot_debug", Boolean.class).orElse(false)) {
                watchers.addAll(List.of("kernel-log", "nic-counters", "gpu-errors"));
                // Like ROCm CVS, they read the kernel log through sudo.
                env.put("CVS_SUDO", "1");
            }
        }

        List<Map<String, Object>> jobs() {
            List<String> own = Lists.transform(test.texts("rccl_collective"), BenchmarkNames::collective);
            List<String> outer = Lists.transform(rccl.texts("rccl_collective"), BenchmarkNames::collective);
            List<String> collectives = or(own, or(outer, PERF_COLLECTIVES));
            new RocmLimits(rccl, types, ranks).check(collectives, sweep);
            Optional<String> resultFile = checks.text("rccl_result_file");
            List<Map<String, Object>> jobs =
                    new ArrayList<>(List.of(job("rccl-perf", collectives, types, resultFile, Map.of())));
            RocmRegression regression = new RocmRegression(rccl.section("regression"));
            Optional<String> cellFile = resultFile.map(path -> path.replaceFirst("(\\.json)?$", "-{job}.json"));
            List<String> swept = or(outer, or(own, List.of("all_reduce"))).stream()
                    .filter(collective -> regression.matrix(collective).isPresent())
                    .toList();
            if (!swept.isEmpty()) {
                new RocmLimits(rccl, List.of("float"), ranks).check(swept, sweep);
            }
            for (String collective : swept) {
                regression
                        .matrix(collective)
                        .ifPresent(matrix -> jobs.add(job(
                                "rccl-regression-" + collective,
                                List.of(collective),
                                List.of("float"),
                                cellFile,
                                matrix)));
            }
            checks.drop("pairwise_results_file", "the groups that were tried are in the run's result");
            checks.value("pairwise_min_bw", Double.class)
                    .filter(least -> least > 0 && !sweep.isEmpty())
                    .ifPresent(least -> {
                        if (oneNode) {
                            checks.leaveUnchecked("pairwise_min_bw", "the cluster has only one node");
                        } else {
                            jobs.add(pairwise(least));
                        }
                    });
            return jobs;
        }

        /** ROCm CVS holds a growing set of nodes to this. Here it is pairs, and then all that passed together. */
        private Map<String, Object> pairwise(double least) {
            Map<String, Object> where =
                    ImmutableMap.of("size", new ByteSize(sweep.get(sweep.size() - 1)), "placement", Row.IN_PLACE);
            Map<String, Object> job =
                    new LinkedHashMap<>(job("rccl-pairwise", List.of("all_reduce"), types, Optional.empty(), Map.of()));
            job.put(
                    "config",
                    ImmutableMap.<String, Object>builder()
                            .put("types", types)
                            .putAll(config)
                            .buildOrThrow());
            job.put("locate", ImmutableMap.of("metric", RcclMetrics.BUS_BW.name(), "where", where, "at_scale", true));
            job.put(
                    "thresholds",
                    List.of(ImmutableMap.of("metric", RcclMetrics.BUS_BW.name(), "where", where, "min", least)));
            return job;
        }

        private Map<String, Object> job(
                String name,
                List<String> collectives,
                List<String> jobTypes,
                Optional<String> resultFile,
                Map<String, ?> matrix) {
            Map<String, Object> keys =
                    new LinkedHashMap<>(ImmutableMap.of("collectives", collectives, "types", jobTypes));
            RocmLimits limits = new RocmLimits(rccl, jobTypes, ranks);
            keys.putAll(config);
            keys.putAll(limits.dipKeys(collectives, sweep));
            resultFile.ifPresent(path -> keys.put("result_file", path));
            // ROCm CVS's limit is for one launch.
            long seconds =
                    (long) checks.value("cvs_exec_timeout", Integer.class).orElse(2400)
                            * collectives.size()
                            * jobTypes.size();

            return ImmutableMap.of(
                    "name",
                    name,
                    "type",
                    "rccl",
                    "timeout",
                    seconds + "s",
                    "watch",
                    watchers,
                    "env",
                    env,
                    "matrix",
                    matrix,
                    "config",
                    keys,
                    "thresholds",
                    limits.thresholds(collectives));
        }

        /** Returns the sizes of the sweep. */
        private List<Long> benchmark() {
            ByteSize min = test.value("start_msg_size", ByteSize.class).orElse(new ByteSize(1L << 10));
            ByteSize max = test.value("end_msg_size", ByteSize.class).orElse(new ByteSize(16L << 30));
            int factor = number(test, "step_function", 2);
            int validations = number(test, "check_iteration_count", 1);
            config.put("tests_dir", test.text("rccl_tests_dir").orElse("/usr/local/rccl-tests/build"));
            rccl.text("env_source_script")
                    .filter(script -> !Ascii.equalsIgnoreCase(script, "none") && !script.equals("/dev/null"))
                    .ifPresent(script -> config.put("env_script", script));
            config.putAll(ImmutableMap.of(
                    "min_size",
                    min,
                    "max_size",
                    max,
                    "step_factor",
                    factor,
                    "gpus_per_thread",
                    number(test, "threads_per_gpu", 1),
                    "warmup_iterations",
                    number(test, "warmup_iterations", 10),
                    "iterations",
                    number(test, "no_of_iterations", 20),
                    "cycles",
                    number(test, "no_of_cycles", 1),
                    "validate",
                    validations != 0));
            List<Object> extra = new ArrayList<>(validations > 1 ? List.of("-c", validations) : List.of());
            test.value("rccl_timeout", Integer.class).ifPresent(seconds -> extra.addAll(List.of("-T", seconds)));
            if (test.value("output_algo_proto_channels", Boolean.class).orElse(false)) {
                extra.addAll(List.of("-A", 1));
            }
            config.put("extra_args", extra);
            return new SizeSweep(min.bytes(), max.bytes(), factor, 0).sizes();
        }

        /** Returns the number of ranks. */
        private int mpi(Section mpi, List<String> nodes) {
            int stated = number(mpi, "no_of_nodes", nodes.isEmpty() ? 2 : nodes.size());
            if (!nodes.isEmpty() && stated != nodes.size()) {
                mpi.warn("no_of_nodes", "the job runs on the cluster's " + nodes.size() + " nodes");
            }
            int perNode = number(mpi, "no_of_local_ranks", 8);
            String tcp = mpi.text("mpi_oob_port").orElse("eth0");
            config.putAll(ImmutableMap.of(
                    "ranks_per_node", perNode,
                    "mpi_dir", mpi.text("mpi_dir").orElse("/usr/local"),
                    "pml", mpi.value("mpi_pml", RcclConfig.Pml.class).orElse(RcclConfig.Pml.AUTO),
                    "ucx_tls", mpi.text("ucx_tls").orElse("rc,self,sm,tcp"),
                    // These are for MPI alone: the environment script says what NCCL uses.
                    "mca",
                            ImmutableMap.of(
                                    "btl", "^vader,openib", "btl_tcp_if_include", tcp, "oob_tcp_if_include", tcp),
                    "mpirun_args", List.of("--bind-to", "numa")));
            mpi.text("net_dev_list").ifPresent(devices -> env.put("UCX_NET_DEVICES", devices));
            return perNode * (nodes.isEmpty() ? stated : nodes.size());
        }

        private static int number(Section section, String key, int otherwise) {
            return section.value(key, Integer.class).orElse(otherwise);
        }

        private static List<String> or(List<String> given, List<String> otherwise) {
            return given.isEmpty() ? otherwise : given;
        }
    }
}
