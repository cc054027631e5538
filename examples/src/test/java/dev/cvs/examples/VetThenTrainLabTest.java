package dev.cvs.examples;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeCommand;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VetThenTrainLabTest {
    private static final String STAND_IN = "cvs-cli/src/test/resources/dev/cvs/cli/internal/megatron/";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"2, true, n1 n4", "3, false, ''"})
    void trainsOnlyOnNodesThatPassedAndOnlyIfThereAreEnough(int needed, boolean passes, String trainers) {
        FakeOrchestrator allocation = FakeOrchestrator.of("n[1-4]")
                .reply("", FakeReply.ok())
                .replyOn("n2", "./vet", FakeReply.ok().exit(1))
                .cutOff("n3", Duration.ZERO);

        assertThat(VetThenTrain.run(allocation, needed, running("./vet"), running("./train"), folder))
                .isEqualTo(passes);

        assertThat(allocation.commands().stream()
                        .filter(command -> command.script().equals("./train"))
                        .map(FakeCommand::node)
                        .collect(joining(" ")))
                .isEqualTo(trainers);
    }

    /** With real Slurm, and real PyTorch in Megatron's place. The nodes see the lab's folder as /mnt. */
    @Test
    @EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
    void asABatchJobItLeavesOutTheBadNode() throws IOException {
        Path lab = Path.of(System.getenv("CVS_LAB"));
        String home = "/home/tester/vet-" + UUID.randomUUID();
        stage(home);

        try (Orchestrator login = Orchestrator.open(Cluster.read(lab.resolve("login.yaml")))) {
            try {
                assertThat(login.upload(folder, home)).isNotEmpty().allMatch(ExecResult::succeeded);
                ExecResult job = login.exec(
                                Command.of("cd " + home + " && sbatch --wait -N 3 -w 'lab[1-3]' -t 3 -o out job.sh;"
                                        + " status=$?; cat out; exit $status"))
                        .get(0);

                assertThat(job.stdout())
                        .contains("fit: [lab1, lab3], at fault: [lab2]", "training: {lab1=PASS, lab3=PASS}");
                assertThat(job.succeeded()).as(job.explain()).isTrue();
            } finally {
                login.exec(Command.of("rm -rf " + home));
            }
        }
    }

    private void stage(String home) throws IOException {
        Files.createDirectories(folder.resolve("lib"));
        List<String> classPath = new ArrayList<>();
        for (String entry :
                Splitter.on(File.pathSeparator).omitEmptyStrings().split(System.getProperty("java.class.path"))) {
            if (!entry.matches(".*(junit|mockito|byte-buddy|assertj|test-classes).*")) {
                classPath.add("lib/" + classPath.size() + ".jar");
                copy(Path.of(entry), folder.resolve(Iterables.getLast(classPath)));
            }
        }
        copy(Docs.ROOT.resolve(STAND_IN), folder.resolve("model"));
        Files.writeString(
                folder.resolve("vet.yaml"),
                "jobs: [{type: health, config: {checks: script, script: {name: s, run: '[ $CVS_NODE != lab2 ]'}}}]");
        Files.writeString(folder.resolve("train.yaml"), """
                jobs:
                - type: megatron
                  env: {PYTHON: %s}
                  config: {model: llama3, model_size: 8, device: cpu, gpus_per_node: 1, micro_batch_size: 64, steps: 5,
                           root: %s/model, script: train_llama3.sh}
                """.formatted(System.getenv("CVS_LAB_PYTHON"), home));
        Files.writeString(folder.resolve("job.sh"), """
                #!/bin/sh
                exec %s/bin/java -XX:TieredStopAtLevel=1 -cp %s %s 2 vet.yaml train.yaml runs
                """.formatted(
                        System.getProperty("java.home"), String.join(":", classPath), VetThenTrain.class.getName()));
    }

    private static void copy(Path source, Path target) throws IOException {
        try (Stream<Path> tree = Files.walk(source)) {
            for (Path path : tree.toList()) {
                Files.copy(path, target.resolve(source.relativize(path)));
            }
        }
    }

    private static Suite running(String script) {
        return Suite.of(
                "suite",
                List.of(JobSpec.builder(
                                "job",
                                new CommandJobFactory(),
                                CommandConfig.builder().run(script).build())
                        .build()));
    }
}
