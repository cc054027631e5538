package dev.cvs.cli.internal.submit;

import dev.cvs.ByteSize;
import dev.cvs.slurm.JobResources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options of {@code cvs submit} that say what each suite's job asks of Slurm. They are named as sbatch's are. */
final class ResourceOptions {
    @Option(
            names = {"-N", "--nodes"},
            paramLabel = "COUNT",
            description = "The number of nodes. Default: those of --nodelist, else 1.")
    Optional<Integer> nodes = Optional.empty();

    @Option(
            names = {"-w", "--nodelist"},
            paramLabel = "HOSTS",
            description = "Nodes that each job must get.")
    List<String> include = new ArrayList<>();

    @Option(
            names = {"-x", "--exclude"},
            paramLabel = "HOSTS",
            description = "Nodes that no job may get.")
    List<String> exclude = new ArrayList<>();

    @Option(
            names = {"-p", "--partition"},
            paramLabel = "NAME",
            description = "The partition.")
    Optional<String> partition = Optional.empty();

    @Option(
            names = {"-A", "--account"},
            paramLabel = "NAME",
            description = "The account to charge.")
    Optional<String> account = Optional.empty();

    @Option(names = "--qos", paramLabel = "NAME", description = "The quality of service.")
    Optional<String> qos = Optional.empty();

    @Option(names = "--reservation", paramLabel = "NAME", description = "The reservation to run in.")
    Optional<String> reservation = Optional.empty();

    @Option(
            names = {"-C", "--constraint"},
            paramLabel = "FEATURES",
            description = "Features that the nodes must have.")
    Optional<String> constraint = Optional.empty();

    @Option(names = "--gpus-per-node", paramLabel = "COUNT", description = "The number of GPUs on each node.")
    Optional<Integer> gpusPerNode = Optional.empty();

    @Option(names = "--mem", paramLabel = "SIZE", description = "The memory on each node, such as 512GiB.")
    Optional<ByteSize> memory = Optional.empty();

    @Option(
            names = {"-t", "--time"},
            paramLabel = "TIME",
            description = "Each job's time limit, such as 90m or 2d.")
    Optional<Duration> timeLimit = Optional.empty();

    @Option(names = "--shared", description = "Let other jobs share the nodes. By default each job has them to itself.")
    boolean shared;

    @Option(names = "--module", paramLabel = "NAME", description = "An environment module to load.")
    List<String> modules = new ArrayList<>();

    JobResources resources() {
        JobResources.Builder resources = JobResources.builder()
                .include(include)
                .exclude(exclude)
                .partition(partition)
                .account(account)
                .qos(qos)
                .reservation(reservation)
                .constraint(constraint)
                .memory(memory)
                .timeLimit(timeLimit)
                .exclusive(!shared)
                .modules(modules);
        nodes.ifPresent(resources::nodes);
        gpusPerNode.ifPresent(resources::gpusPerNode);
        return resources.build();
    }
}
