package dev.cvs.cli.internal.submit;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.cvs.ConfigException;
import dev.cvs.cli.internal.options.ThisMachine;
import dev.cvs.slurm.JobId;
import dev.cvs.slurm.Pipeline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of {@code cvs submit} that describe a new pipeline. */
final class PipelineOptions {
    private static final DateTimeFormatter FOLDER_NAME = DateTimeFormatter.ofPattern(
                    "'runs/'yyyyMMdd-HHmmss.SSS'-pipeline'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    @Parameters(paramLabel = "SUITE", arity = "0..*", description = "The suite files.")
    List<Path> suites = new ArrayList<>();

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "The pipeline's folder, which the nodes must share. Default: a new one under runs.")
    Optional<String> out = Optional.empty();

    @Option(names = "--chain", description = "Run each suite only after the one before it has passed.")
    boolean chain;

    @Option(names = "--keep-going", description = "With --chain, run the next suite however the one before it ended.")
    boolean keepGoing;

    @Option(
            names = "--after-ok",
            paramLabel = "JOB",
            split = "[,:]",
            splitSynopsisLabel = ",",
            description = "Start only if these jobs succeed.")
    List<String> afterOk = new ArrayList<>();

    @Option(
            names = "--after-any",
            paramLabel = "JOB",
            split = "[,:]",
            splitSynopsisLabel = ",",
            description = "Start when these jobs have ended.")
    List<String> afterAny = new ArrayList<>();

    @Mixin
    ResourceOptions resources = new ResourceOptions();

    @Option(names = "--export", paramLabel = "NAME=VALUE", description = "A variable for every job.")
    Map<String, String> exports = new LinkedHashMap<>();

    @Option(
            names = "--job-cluster",
            paramLabel = "FILE",
            description = "A cluster file with 'orchestrator: slurm' for the suites to run with.")
    Optional<Path> jobCluster = Optional.empty();

    @Option(
            names = "--cvs",
            paramLabel = "PATH",
            description = "The cvs command on the nodes. Default: a copy of this one.")
    Optional<String> cvs = Optional.empty();

    /** The pipeline, with its folder as the given function places it. */
    Pipeline pipeline(UnaryOperator<String> placing) {
        try {
            checkArgument(chain || !keepGoing, "--keep-going needs --chain");
            Pipeline.Builder pipeline = Pipeline.builder(placing.apply(out.orElse(FOLDER_NAME.format(Instant.now()))))
                    .suites(suites)
                    .order(
                            keepGoing
                                    ? Pipeline.Order.SEQUENTIAL
                                    : chain ? Pipeline.Order.CHAINED : Pipeline.Order.PARALLEL)
                    .resources(resources.resources())
                    .exports(exports)
                    .afterOk(Lists.transform(afterOk, JobId::parse))
                    .afterAny(Lists.transform(afterAny, JobId::parse))
                    .clusterFile(jobCluster);
            return cvs.map(pipeline::cvs)
                    .orElseGet(() -> pipeline.program(self()))
                    .build();
        } catch (IllegalArgumentException e) {
            throw new ConfigException(String.valueOf(e.getMessage()));
        }
    }

    /** The class path holds the user's plug-ins too. */
    private static Pipeline.Program self() {
        List<Path> classPath = Splitter.on(':')
                .omitEmptyStrings()
                .splitToStream(System.getProperty("java.class.path"))
                .map(Path::of)
                .filter(Files::exists)
                .toList();
        return new Pipeline.Program(classPath, ThisMachine.MAIN_CLASS);
    }
}
