package dev.cvs.rccl.internal.run;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.ImmutableMap;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Ranks;
import dev.cvs.jobs.internal.NodeDiscovery;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import dev.cvs.rccl.internal.config.SizeSweep;
import dev.cvs.rccl.internal.read.ExpectedRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** One start of a benchmark: a collective with one data type. */
public record Launch(RcclConfig config, String collective, String type) {

    static List<Launch> all(RcclConfig config) {
        return config.collectives().stream()
                .flatMap(collective -> config.types().stream()
                        .map(type -> new Launch(config, BenchmarkNames.collective(collective), type)))
                .toList();
    }

    /** What each node would run, as far as that is known without asking the nodes. */
    public static String preview(RcclConfig config, int nodes) {
        NetworkOptions network = NetworkOptions.asked(config, List.of());
        String heading = config.ranksPerNode() == 0
                ? "# as many MPI ranks as the node's GPUs allow\n"
                : "# " + config.ranksPerNode() + " of " + config.ranksPerNode() * nodes + " MPI ranks\n";
        return all(config).stream()
                .map(launch -> heading + launch.script(network, Map.of(), Optional.empty()))
                .collect(joining("\n"));
    }

    /** Names its process, and so its log. */
    String name() {
        return collective + "-" + type;
    }

    /** In the job's work folder, which is fresh, so no launch can be judged on another's results. */
    String jsonFile() {
        return name() + ".json";
    }

    Map<String, String> labels() {
        return ImmutableMap.of("collective", collective, "type", type);
    }

    /** A shell word. */
    String program() {
        return Shell.path(config.testsDir().map(dir -> dir + "/").orElse("") + collective + "_perf");
    }

    /** The script comes first, since it must override neither the network's settings nor a sweep over a variable. */
    static String environment(RcclConfig config, NetworkOptions network, Map<String, String> env) {
        String before = config.envScript()
                        .map(script -> "source " + Shell.path(script) + "\nset +eu\n")
                        .orElse("")
                + Shell.exports(network.env());
        return (before.isEmpty() ? "" : before + Shell.exports(env))
                + (config.testsDir().isPresent() ? "" : "PATH+=" + NodeDiscovery.COLLECTIVE_FOLDERS + "\n");
    }

    /** What each rank runs. The flag is the one by which this build of the benchmark writes JSON, if it can. */
    String script(NetworkOptions network, Map<String, String> env, Optional<String> jsonFlag) {
        List<String> arguments = Stream.of(
                        "-b", config.minSize().bytes(),
                        "-e", config.maxSize().bytes(),
                        "-f", config.stepFactor(),
                        "-t", config.threadsPerRank(),
                        "-g", config.gpusPerThread(),
                        "-w", config.warmupIterations(),
                        "-n", config.iterations(),
                        "-c", config.validate() ? 1 : 0,
                        "-d", type)
                .map(Object::toString)
                .collect(toCollection(ArrayList::new));
        if (config.cycles() > 1) {
            arguments.addAll(List.of("-N", Integer.toString(config.cycles())));
        }
        arguments.addAll(config.extraArgs());
        String json = jsonFlag.map(flag -> " -Z json " + flag + " \"$CVS_WORK_DIR\"/" + jsonFile())
                .orElse("");
        return environment(config, network, env) + network.setUp() + "exec " + program() + " " + Shell.join(arguments)
                + json;
    }

    Ranks ranks(NetworkOptions network, Map<String, String> env, Optional<String> jsonFlag) {
        return Ranks.builder()
                .command(Command.of(script(network, env, jsonFlag)))
                .perNode(config.ranksPerNode())
                .mpiDir(config.mpiDir())
                .mca(network.mca())
                .mpirunArgs(config.mpirunArgs())
                .build();
    }

    ExpectedRun expected(int nodes) {
        return new ExpectedRun(
                Optional.of(collective),
                Optional.of(type),
                OptionalInt.of(nodes * config.ranksPerNode() * config.threadsPerRank() * config.gpusPerThread()),
                Optional.of(SizeSweep.of(config)),
                config.validate());
    }
}
