package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.result.Series;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code cvs convert}, and the training job types as the command line shows them. */
class TrainingCommandTest {
    @TempDir
    Path folder;

    @Test
    void aRocmConfigurationAndItsConversionHaveTheSamePlan() {
        Path cluster = Cli.file(folder, "cluster.yaml", "{orchestrator: local, nodes: 'n[1-2]', user: ops}");
        Path config = Cli.file(folder, "llama.json", """
                {"framework": "megatron_distributed", "enforce_thresholds": false,
                 "config": {"nnodes": "2", "log_dir": "/logs/{user-id}", "scripts_dir": "/tmp/s"},
                 "model_params": {"tokenizer_model": "org/Llama-3.1-8B", "model_size": "8"},
                 "sweep": {"combinations": {"a": {"micro_batch_size": "1", "global_batch_size": "16", "precision": "FP8"}}}}
                """);

        Cli converted = Cli.run("convert", config, "--cluster", cluster);
        Cli direct = Cli.run("run", config, "--cluster", cluster, "--dry-run");

        assertThat(converted.exitCode()).isZero();
        assertThat(converted.err())
                .contains("warning: " + config + ":2: config.scripts_dir is not honoured")
                .isEqualTo(direct.err());
        assertThat(direct.out())
                .contains("/logs/ops", "export TE_FP8=1")
                .isEqualTo(Cli.run(
                                "run",
                                Cli.file(folder, "suite.yaml", converted.out()),
                                "--cluster",
                                cluster,
                                "--dry-run")
                        .out());
    }

    @Test
    void aSuiteIsNotConverted() {
        Cli run = Cli.run("convert", Cli.ROOT.resolve("examples/suites/training.yaml"));

        assertThat(run.exitCode()).isEqualTo(ExitCode.USAGE);
        assertThat(run.err()).contains("it is a suite file already");
    }

    @ParameterizedTest
    @ValueSource(strings = {"training.yaml", "training-frameworks.yaml"})
    void theExamplesFitTwoNodes(String name) {
        Path cluster = Cli.file(folder, "cluster.yaml", "{orchestrator: local, nodes: 'n[1-2]'}");

        Cli run = Cli.run("run", Cli.ROOT.resolve("examples/suites").resolve(name), "--cluster", cluster, "--dry-run");

        assertThat(run.err()).isEmpty();
        assertThat(run.out()).contains("export NODE_RANK=1");
    }

    @ParameterizedTest
    @CsvSource({"3, 0", "4, 3"})
    void verifyTakesThePlannedStepsAndItsSeriesSurviveTheResultDocument(int planned, int exitCode) {
        Path log = Cli.file(folder, "train.log", "step: 1  loss: 3.5\nstep: 2  loss: 2.5\nstep: 3  loss: 1.5\n");

        Cli run = Cli.run("verify", "torchtitan", log, "--set", "steps=" + planned, "--json");

        assertThat(run.exitCode()).isEqualTo(exitCode);
        assertThat(run.result(folder).jobs().get(0).series())
                .containsExactly(new Series("loss", "", "step", List.of(1.0, 2.0, 3.0), List.of(3.5, 2.5, 1.5)));
    }
}
