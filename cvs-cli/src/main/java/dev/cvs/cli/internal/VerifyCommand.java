package dev.cvs.cli.internal;

import com.google.common.collect.ImmutableList;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.RunResult;
import dev.cvs.suite.LogVerifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cvs verify}. */
@CommandLine.Command(name = "verify", description = "Judge saved output, with no cluster.", sortOptions = false)
final class VerifyCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "TYPE", description = "The job type that wrote it.")
    String type = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "FILE",
            description = "The saved output; - for standard input.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            description = "Say what the output should have been; 'cvs list TYPE' shows the keys.")
    Map<String, String> settings = new LinkedHashMap<>();

    @Option(names = "--thresholds", paramLabel = "FILE", description = "Apply the thresholds in this file.")
    Optional<Path> thresholds = Optional.empty();

    @Mixin
    ResultOption output = new ResultOption();

    private final Terminal terminal;
    private final Plugins plugins;

    VerifyCommand(Terminal terminal, Plugins plugins) {
        this.terminal = terminal;
        this.plugins = plugins;
    }

    @Override
    public Integer call() {
        LogVerifier verifier = verifier();
        List<Path> sources = files.stream()
                .map(file -> file.toString().equals("-") ? Path.of("/dev/stdin") : file)
                .toList();
        RunResult result =
                thresholds.map(verifier::withThresholds).orElse(verifier).verify(sources);
        return output.print(terminal, result, Optional.empty());
    }

    private LogVerifier verifier() {
        List<String> able = plugins.jobTypes().stream()
                .filter(factory -> factory.logFormat().isPresent())
                .map(TrainingJobFactory::type)
                .toList();
        if (!able.contains(type) && Files.exists(Path.of(type))) {
            throw new ConfigException("the job type comes first, as in: cvs verify rccl " + type);
        }
        TrainingJobFactory<?> factory = plugins.jobType(type);
        try {
            return LogVerifier.of(factory, settings);
        } catch (ConfigException e) {
            String next = able.contains(type)
                    ? "Give settings with --set KEY=VALUE; 'cvs list " + type + "' shows them."
                    : "These can: " + String.join(", ", able) + ".";
            throw new ConfigException(ImmutableList.<String>builder()
                    .addAll(e.problems())
                    .add(next)
                    .build());
        }
    }
}
