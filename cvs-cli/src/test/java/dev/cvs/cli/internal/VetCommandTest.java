package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cli.internal.vet.VetCommand;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class VetCommandTest {
    private static final String SUITE = """
            jobs:
              - type: health
                config:
                  checks: script
                  script: {name: own, run: 'case $CVS_NODE in bad*) echo too hot; exit 1 ;; lost*) no-such-tool ;; esac'}
            """;
    private static final ImmutableMap<String, String> PROLOG =
            ImmutableMap.of("SLURM_SCRIPT_CONTEXT", "prolog_slurmd", "SLURM_JOB_ID", "7", "SLURMD_NODENAME", "bad1");

    @TempDir
    Path folder;

    private Cli vet(String nodes, String suite, String... more) {
        Path cluster = Cli.file(folder, "cluster.yaml", "{orchestrator: local, nodes: '" + nodes + "'}");
        List<Object> arguments =
                new ArrayList<>(List.of("vet", Cli.file(folder, "suite.yaml", suite), "--cluster", cluster));
        arguments.addAll(List.of("--vetted", folder.resolve("good"), "--cordoned", folder.resolve("bad")));
        arguments.addAll(List.of(more));
        return Cli.run(arguments.toArray());
    }

    private Cli vetIn(Map<String, String> env, String suite, String... more) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(err), false, 80);
        VetCommand command = new VetCommand(terminal, Plugins.load(), env);
        new CommandLine(command)
                .parseArgs(Lists.asList(Cli.file(folder, "suite.yaml", suite).toString(), more)
                        .toArray(String[]::new));
        return new Cli(command.call(), out.toString(), err.toString());
    }

    @Test
    void printsOneLineForEachNodeAndTheReasonsApart() {
        Cli run = vet("n1,bad1,n2,lost1", SUITE);

        assertThat(run.out()).isEqualTo("Vetted: n1\nCordon: bad1\nVetted: n2\nCordon: lost1\n");
        assertThat(run.err())
                .contains("bad1: FAIL: script: own exited with 1: too hot", "lost1: ERROR: script: own: no-such-tool");
        assertThat(run.exitCode()).isEqualTo(ExitCode.FAIL);
        assertThat(folder.resolve("good")).hasContent("n1\nn2");
        assertThat(folder.resolve("bad")).hasContent("bad1\nlost1");
    }

    @ParameterizedTest
    @CsvSource({"'n1,n2', 2, 0", "'n1,n2,bad1', 2, 0", "'n1,bad1', 2, 1", "'n1,lost1', 2, 3", "n1, 2, 2", "n1, 0, 2"})
    void exitsWithZeroOnlyIfEnoughAreVetted(String nodes, String required, int exitCode) {
        assertThat(vet(nodes, SUITE, "--require", required).exitCode()).isEqualTo(exitCode);
    }

    @Test
    void aRunOnItsOwnNodeCanBeStoppedThereAndNowhereElse() throws IOException {
        vetIn(PROLOG, SUITE, "--out", folder.resolve("runs").toString());
        Path run = folder.resolve("runs/bad1");

        assertThat(Cli.run("stop", run).exitCode()).isZero();

        Path result = run.resolve(RunResult.FILE_NAME);
        Files.writeString(result, Files.readString(result).replaceFirst("(\"own machine\" ?: ?\")[^\"]*", "$1far"));
        assertThat(Cli.run("stop", run))
                .extracting(Cli::exitCode, Cli::err)
                .containsExactly(
                        ExitCode.USAGE, run + ": the run was on the machine far; run this there, or give --cluster\n");
    }

    @Test
    void aNodeThatWasLeftOutOfAJobIsNotSaidToHaveItsTrouble() {
        Cli run = vet("n1,bad1", SUITE + "  - {name: next, type: command, needs: health, config: {run: 'true'}}\n");

        assertThat(run.err().lines()).contains("bad1: warning: next: bad1 did not pass health [needs]");
    }

    @Test
    void itsRunFolderKnowsItsCluster() {
        vet("n1,n2", SUITE, "--out", folder + "/run");

        assertThat(Cli.run("stop", folder + "/run").exitCode()).isZero();
    }

    @Test
    void aNodeThatNoJobCheckedIsCordoned() {
        Cli run = vet("n1,n2", SUITE + "    nodes: n1\n");

        assertThat(run.out()).isEqualTo("Vetted: n1\nCordon: n2\n");
        assertThat(run.err()).contains("n2: ERROR: no job checked it");
        assertThat(run.exitCode()).isEqualTo(ExitCode.ERROR);
    }

    @Test
    void aBadConfigurationCordonsNobodyAndLeavesNoOldList() {
        Cli.file(folder, "good", "n1\n");

        Cli run = vet("n1", "evals: [{type: vetnode.evaluations.gpu_eval.GpuEval}]");

        assertThat(run.exitCode()).isEqualTo(ExitCode.USAGE);
        assertThat(run.out()).isEmpty();
        assertThat(folder.resolve("good")).doesNotExist();
        assertThat(folder.resolve("bad")).doesNotExist();
    }

    @Test
    void fromAPrologItVetsItsOwnNodeAndRefusesAGateAcrossNodes() {
        Cli run = vetIn(PROLOG, SUITE);

        assertThat(run.out()).isEqualTo("Cordon: bad1\n");
        assertThat(run.exitCode()).isEqualTo(ExitCode.FAIL);
        assertThatThrownBy(() -> vetIn(PROLOG, "jobs: [{type: torch-collective}]"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("call it once");
        assertThatThrownBy(() -> vetIn(PROLOG, SUITE, "--vetted", "file")).hasMessageContaining("call cvs vet once");
    }

    @Test
    void theTasksOfANodeShareOneLineAndOneExitCode() {
        Function<Integer, Cli> task = local -> vetIn(
                Map.of(
                        "SLURM_JOB_ID", String.valueOf(ProcessHandle.current().pid()),
                        "SLURM_JOB_NODELIST", "n1,bad1",
                        "SLURMD_NODENAME", "bad1",
                        "SLURM_STEP_ID", "0",
                        "SLURM_GTIDS", "3,4,5",
                        "SLURM_PROCID", String.valueOf(3 + local),
                        "SLURM_LOCALID", String.valueOf(local)),
                SUITE);

        List<Cli> twoCalls = Stream.of(1, 0, 2, 0, 1, 2).map(task).toList();

        assertThat(twoCalls).extracting(Cli::out).containsExactly("Cordon: bad1\n", "", "", "Cordon: bad1\n", "", "");
        assertThat(twoCalls).extracting(Cli::exitCode).containsOnly(ExitCode.FAIL);
    }

    @Test
    void listsTheChecksAndTheWatchers() {
        assertThat(Cli.run("list").out()).contains("Health checks:", "gpu-compute", "gpu-errors");
        assertThat(Cli.run("list", "health").out()).contains("gpu.max_temperature", "tcp.port");
    }

    @Test
    void aGateCanRunAgainAndAgainAndKeepsItsFailuresLongest() throws IOException {
        Path runs = folder.resolve("runs");
        vetIn(PROLOG, SUITE, "--out", runs.toString());
        Path failure = runs.resolve("bad1").toRealPath();
        Path foreign = Files.createDirectory(runs.resolve("bad1.runs/notes"));
        for (int run = 0; run < 12; run++) {
            assertThat(vetIn(PROLOG, SUITE.replace("bad*", "x"), "--out", runs.toString())
                            .exitCode())
                    .isZero();
        }

        assertThat(runs.resolve("bad1.runs").toFile().list()).hasSize(10 + 2);
        assertThat(List.of(failure, foreign)).allMatch(Files::exists);
        assertThat(RunResult.read(runs.resolve("bad1")).verdict()).isEqualTo(Verdict.PASS);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"[] | 3 | Cordon", "{metric: bw} | 3 | Cordon", "{metric: bw, min: 1} | 0 | Vetted"})
    void aSpeedThatNothingJudgesVetsNobody(String thresholds, int exitCode, String word) {
        Cli run = vet(
                "n1",
                "jobs: [{type: command, thresholds: " + thresholds
                        + ", config: {run: echo 2, metrics: {name: bw, pattern: '(.+)', better: higher}}}]");

        assertThat(run).extracting(Cli::exitCode, Cli::out).containsExactly(exitCode, word + ": n1\n");
    }

    @Test
    void aLimitOnSomethingElseJudgesNoSpeed() {
        Cli run = vet(
                "n1",
                "jobs: [{type: command, thresholds: {metric: errors, max: 5}, config: {run: echo 2, metrics:"
                        + " [{name: errors, pattern: '(.+)'}, {name: time, pattern: '(.+)', unit: s, better: lower}]}}]");

        assertThat(run.err()).contains("nothing judges its speed");
    }

    @Test
    void aMistypedOptionLeavesNoOldList() {
        Cli.file(folder, "good", "n1\n");

        assertThat(vet("n1", SUITE, "--drian").exitCode()).isEqualTo(ExitCode.USAGE);
        assertThat(folder.resolve("good")).doesNotExist();
    }
}
