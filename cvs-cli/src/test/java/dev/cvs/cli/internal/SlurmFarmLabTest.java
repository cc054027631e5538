package dev.cvs.cli.internal;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.Shell;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import dev.cvs.slurm.FarmRun;
import dev.cvs.slurm.JobResources;
import dev.cvs.slurm.Slurm;
import dev.cvs.slurm.TaskFarm;
import dev.cvs.slurm.TaskResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class SlurmFarmLabTest extends SlurmLab {
    private static final String IMAGE = "/mnt/images/lab.tar.gz";
    private static final String WORK =
            "cat /in-image /TaskDir/name >/ResultDir/out; echo tuned >/LogDir/tuning.txt; echo done";

    @AfterEach
    void noContainerIsLeft() {
        assertThat(Lab.NODES)
                .isNotEmpty()
                .allSatisfy(
                        node -> assertThat(Lab.on(node, "docker ps -aq; docker rmi localhost/lab:1 &>/dev/null; true"))
                                .isEmpty());
    }

    @Test
    void ofSixTasksTheOneThatFailsIsNamedAndAloneRunsAgain() throws IOException {
        for (String name : List.of("a", "b c", "d:e", "it's", "ü")) {
            task(name, WORK);
        }
        task("the bad one", "echo kernel 17 is wrong; exit 7");

        Cli first = run("first", "");

        assertThat(first.exitCode()).as(first.out() + first.err()).isEqualTo(1);
        JobResult job = first.result(folder).jobs().get(0);
        assertThat(job.findings()).singleElement().satisfies(finding -> {
            assertThat(finding.message()).contains("'the bad one'", "exited with 7");
            assertThat(folder.resolve("first")
                            .resolve(finding.evidence().orElseThrow().file()))
                    .hasContent("kernel 17 is wrong");
        });
        assertThat(exitCodes(job)).hasSize(6).containsEntry("the bad one", 7.0).containsEntry("ü", 0.0);
        assertThat(folder.resolve("first/farm/b_c.tuning.txt")).hasContent("tuned");
        assertThat(seen("results/d:e/result/out")).hasContent("inside\nd:e");

        task("the bad one", WORK);
        Cli again = run("again", "failed_only: true");

        assertThat(again.exitCode()).as(again.out()).isZero();
        assertThat(exitCodes(again.result(folder).jobs().get(0))).containsExactly(Map.entry("the bad one", 0.0));
    }

    @Test
    void apptainerRunsTasksFromASifFileOnSharedNodes() throws IOException {
        task("good", WORK);
        task("bad", "exit 7");
        TaskFarm farm = farm().archive("/mnt/images/lab.sif")
                .addCommand("bash", "/TaskDir/run.sh")
                .gpus(Container.Gpus.NONE)
                .slurm(JobResources.builder().exclusive(false).build())
                .build();
        Cluster login = Cluster.read(Lab.loginFile()).toBuilder()
                .putEnv("PATH", Lab.PATH_WITH_APPTAINER)
                .build();

        try (Orchestrator head = Orchestrator.open(login)) {
            assertThat(Slurm.on(head).submit(farm).await(PATIENCE))
                    .extracting(TaskResult::verdict)
                    .containsExactly(Verdict.FAIL, Verdict.PASS);
        }
        assertThat(seen("results/good/result/out")).hasContent("inside\ngood");
        assertThat(Lab.NODES)
                .allSatisfy(node -> assertThat(Lab.on(node, "ls /tmp")).doesNotContain("cvs-once"));
    }

    @Test
    void cancellingEndsTheContainersAndACapHoldsAcrossArrays() throws IOException {
        for (int number = 1; number <= 5; number++) {
            task("t" + number, "touch /ResultDir/up; sleep 600");
        }
        TaskFarm farm = farm().addCommand("bash", "/TaskDir/run.sh")
                .gpus(Container.Gpus.NONE)
                .concurrency(2)
                .build();

        FarmRun run = slurm.submit(farm);
        awaitThat(() -> Files.exists(seen("results/t1/result/up")) && Files.exists(seen("results/t2/result/up")));

        assertThat(run.jobs()).hasSize(2);
        assertThat(onHead("squeue -h -t running -o %N").lines().distinct()).hasSize(2);
        assertThatThrownBy(() -> slurm.submit(farm))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("still writes to");
        run.cancel();
        assertThat(run.await(PATIENCE))
                .hasSize(5)
                .extracting(TaskResult::verdict)
                .containsOnly(Verdict.ERROR);
    }

    @Test
    void theTasksOutliveTheirRunnerUntilTheRunIsStopped() {
        task("a", "touch /ResultDir/up; sleep 600");
        Cli.file(seen(""), "suite.yaml", suite(""));
        String inFolder = "cd " + Shell.quote(shared) + "; ";
        String runner = onHead(inFolder + Lab.cvs() + " run suite.yaml --out run &>log </dev/null & echo $!");
        awaitThat(() -> Files.exists(seen("results/a/result/up")));

        onHead("kill -KILL " + runner);
        awaitThat(() -> onHead("ps -o pid= -p " + runner.strip() + "; true").isEmpty());
        assertThat(onHead("squeue -h -o %T")).isEqualTo("RUNNING\n");
        onHead(inFolder + Lab.cvs() + " stop run");

        Lab.awaitIdleSlurm();
    }

    @Test
    void whatIsMissingIsNamedAndIsNoFailureOfATask() throws IOException {
        task(".hidden", WORK);
        assertThatThrownBy(() -> slurm.submit(farm().build()))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("no tasks");
        task("a", WORK);
        assertThatThrownBy(() -> slurm.submit(farm().archive("~/absent.tar").build()))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("/home/tester/absent.tar is missing");

        Map<String, TaskFarm.Builder> farms = ImmutableMap.of(
                "/dev/kfd", farm().addCommand("true"),
                "loading", farm().archive(shared + "/tasks/a/run.sh").gpus(Container.Gpus.NONE),
                "did not run", farm().addCommand("/absent").gpus(Container.Gpus.NONE));
        Map<String, FarmRun> runs = ImmutableMap.copyOf(Maps.transformEntries(
                farms,
                (cause, farm) ->
                        slurm.submit(farm.results(shared + "/results/" + cause).build())));

        runs.forEach((cause, run) -> assertThat(run.await(PATIENCE))
                .singleElement()
                .satisfies(task -> {
                    assertThat(task.verdict()).isEqualTo(Verdict.ERROR);
                    assertThat(task.exitCode()).isEmpty();
                    assertThat(task.logs().get(TaskResult.OUTPUT)).contains(cause);
                }));
    }

    private static Map<String, Double> exitCodes(JobResult job) {
        return job.measurements().stream()
                .filter(measurement -> measurement.metric().equals("exit_code"))
                .collect(toMap(measurement -> measurement.labels().get("task"), Measurement::value));
    }

    private TaskFarm.Builder farm() {
        return TaskFarm.builder().tasks(shared + "/tasks").archive(IMAGE).results(shared + "/results");
    }

    /** Through the shell, so that a name does not depend on the locale of the test's JVM. */
    private void task(String name, String script) {
        String task = Shell.quote(shared + "/tasks/" + name);
        try (Orchestrator login = Orchestrator.open(Cluster.read(Lab.loginFile()))) {
            assertThat(login.exec(Command.of("mkdir -p " + task + " && cd " + task + " && cat >run.sh && echo "
                                    + Shell.quote(name) + " >name")
                            .withStdin(script)))
                    .isNotEmpty()
                    .allMatch(ExecResult::succeeded);
        }
    }

    private String suite(String more) {
        return """
                jobs:
                  - name: farm
                    type: slurm-tasks
                    config: {tasks: "%s/tasks", archive: %s, results: "%s/results", gpus: none, command: [bash, /TaskDir/run.sh], %s}
                """.formatted(shared, IMAGE, shared, more);
    }

    private Cli run(String name, String more) {
        Path suite = Cli.file(folder, name + ".yaml", suite(more));
        return Cli.run("run", suite, "--cluster", Lab.loginFile(), "--out", folder.resolve(name), "--json");
    }
}
