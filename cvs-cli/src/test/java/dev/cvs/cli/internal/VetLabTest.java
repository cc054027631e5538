package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** {@code cvs vet} under real Slurm, and the PyTorch programs on real PyTorch. The GPU of lab3 is hot. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class VetLabTest {
    private static final String HOME = "/mnt/vet-test";
    private static final String LINES = "Vetted: lab1\nVetted: lab2\nCordon: lab3\nVetted: lab4\n";

    @TempDir
    Path folder;

    private static Path home() {
        return Lab.folder().resolve("vet-test");
    }

    /** The nodes have a /tmp of their own and may not see this checkout, so they get a copy of the classes. */
    @BeforeAll
    static void install() throws IOException, InterruptedException {
        Files.createDirectories(home().resolve("bin"));
        List<String> classPath = new ArrayList<>();
        for (String entry : Splitter.on(':').omitEmptyStrings().split(System.getProperty("java.class.path"))) {
            if (!entry.contains("test-classes") && Files.exists(Path.of(entry))) {
                String copy = "lib" + classPath.size();
                assertThat(new ProcessBuilder(
                                        "cp", "-rT", entry, home().resolve(copy).toString())
                                .start()
                                .waitFor())
                        .isZero();
                classPath.add(HOME + "/" + copy);
            }
        }
        Cli.file(
                home(),
                "bin/cvs",
                "#!/bin/sh\nexec %s/bin/java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -cp %s %s \"$@\"\n"
                        .formatted(System.getProperty("java.home"), String.join(":", classPath), Main.class.getName()));
        Cli.file(home(), "bin/nvidia-smi", """
                #!/bin/sh
                [ "$(hostname)" = lab3 ] && heat=99 || heat=35
                echo "Attached GPUs : 8"
                for gpu in 0 1 2 3 4 5 6 7; do
                  printf 'GPU 00000000:1%s:00.0\\n  Temperature\\n    GPU Current Temp : %s C\\n  Processes : None\\n' $gpu $((gpu == 5 ? heat : 30))
                done
                """);
        for (String example : List.of("job.sbatch", "node.yaml")) {
            Cli.file(
                    home(),
                    example,
                    Files.readString(Cli.ROOT.resolve("examples/vetting").resolve(example)));
        }
        Lab.on("lab0", "chmod +x " + HOME + "/bin/*; chmod -R a+rX " + HOME + "; chmod 777 " + HOME);
    }

    @AfterAll
    static void remove() throws IOException {
        MoreFiles.deleteRecursively(home(), RecursiveDeleteOption.ALLOW_INSECURE);
    }

    private static String as(String user, String script) {
        return Lab.control(
                "on",
                "lab0",
                "runuser",
                "-u",
                user,
                "--",
                "bash",
                "-c",
                "cd " + HOME + "; PATH=" + HOME + "/bin:$PATH; " + script);
    }

    @Test
    void aCancelledBatchScriptLeavesAResultWithTheFaultThatWasSeen() throws IOException {
        Cli.file(home(), "long.yaml", """
                jobs:
                  - type: command
                    config: {run: 'echo begun; [ $CVS_NODE != lab2 ]; sleep 3; echo waiting; sleep 600'}
                """);

        as("tester", """
                job=$(sbatch --parsable -w 'lab[1-2]' -o long.out --wrap 'cvs run long.yaml --out long; echo')
                until grep -qs waiting long/*/lab1.log; do sleep 0.2; done
                scancel $job
                while [ -n "$(squeue -h)" ]; do sleep 0.2; done
                """);

        assertThat(RunResult.read(home().resolve("long")).nodes())
                .containsExactly(Map.entry("lab1", Verdict.ERROR), Map.entry("lab2", Verdict.FAIL));
        assertThat(home().resolve("long/report.html")).exists();
        as("tester", "sbatch -Q --wait -w 'lab[1-2]' -o stop.out --wrap 'cvs stop long'");
        assertThat(Lab.leftovers()).isEmpty();
    }

    @Test
    void aJobTakesFourNodesAndRunsOnTheThreeGoodOnes() {
        String said =
                as("tester", "sbatch -Q --wait -o out -e err job.sbatch node.yaml hostname; echo exit $?; cat out err");

        assertThat(said)
                .contains("exit 0\n" + LINES, "lab3: FAIL: gpu: GPU 5 (0000:15:00) is at 99 C, above the limit of 90");
        assertThat(said.lines().filter(line -> line.matches("lab\\d")))
                .containsExactlyInAnyOrder("lab1", "lab2", "lab4");
        assertThat(as("tester", "srun -Q -N3 --exclude=$(ls ./cordoned-*.txt) hostname | sort"))
                .isEqualTo("lab1\nlab2\nlab4\n");
        assertThat(as("tester", "sinfo -h -t drain -o %N")).isBlank();
    }

    @Test
    void underSrunEachNodeSpeaksOnceAndEveryTaskHearsIt() {
        String said = as(
                "tester",
                "srun -Q -w lab[2-3] --ntasks-per-node=2 bash -c 'cvs vet node.yaml 2>/dev/null; echo $SLURMD_NODENAME $?' | sort");

        assertThat(said).isEqualTo("Cordon: lab3\nVetted: lab2\nlab2 0\nlab2 0\nlab3 1\nlab3 1\n");
        assertThat(Lab.on("lab3", "ls /tmp")).doesNotContain("cvs-vet");
    }

    @Test
    void drainsTheNodeThatFailedWhenAsked() {
        try {
            String said = as(
                    "root",
                    "salloc -Q -w lab[2-3] cvs vet node.yaml --drain --vetted /dev/null --cordoned /dev/null; sinfo -h -t drain -o '%N %E'");

            assertThat(said)
                    .contains(
                            "Vetted: lab2\nCordon: lab3\n",
                            "\nlab3 cvs: GPU 5 (0000:15:00) is at 99 C, above the limit of 90 [node:health/gpu] see /");
        } finally {
            Lab.on("lab0", "scontrol update nodename=lab3 state=resume || true");
        }
    }

    @Test
    void theSpareNodeCoversOneThatDies() {
        Cli.file(home(), "plain.yaml", "jobs: [{type: command, config: {run: 'true'}}]");
        Cli.file(
                home(),
                "late.sbatch",
                TextFiles.read(home().resolve("job.sbatch"))
                        .replace("suite=$1", "touch begun; until [ -e cut ]; do sleep 0.2; done; suite=$1"));
        String job = as(
                        "tester",
                        "sbatch --parsable -o late.out late.sbatch plain.yaml hostname; until [ -e begun ]; do sleep 0.2; done")
                .strip();
        try {
            Lab.control("cut", "lab4");
            Lab.on("lab0", "scontrol update nodename=lab4 state=down reason='Not responding'");
            String said = as("tester", "touch cut; while [ -n \"$(squeue -ht r)\" ]; do sleep 0.2; done; cat late.out");

            assertThat(said.lines().filter(line -> line.matches("lab\\d|Cordon.*")))
                    .as(said)
                    .containsExactlyInAnyOrder("Cordon: lab4", "lab1", "lab2", "lab3");
        } finally {
            Lab.control("restore", "lab4");
            Lab.on("lab0", "scancel " + job + "; scontrol update nodename=lab4 state=resume; true");
            Lab.awaitIdleSlurm();
        }
    }

    @Test
    void diagnoseAsksSlurmForTheOutputAndTheNodes() {
        String said = as("tester", """
                job=$(sbatch --parsable --wait -w 'lab[1-3]' -o died.out --wrap "srun -l sh -c '[ \\$SLURM_PROCID != 1 ] || kill -9 \\$\\$'")
                cvs diagnose --slurm-job $job --json >died.json; echo $?
                """);

        assertThat(said).isEqualTo("1\n");
        assertThat(RunResult.read(home().resolve("died.json")).nodes())
                .isEqualTo(Map.of("lab1", Verdict.SKIPPED, "lab2", Verdict.FAIL, "lab3", Verdict.SKIPPED));
    }

    private RunResult run(String jobs) {
        Path suite = Cli.file(folder, "suite.yaml", jobs.replace("TORCH", System.getenv("CVS_LAB_PYTHON")));
        try (Orchestrator cluster = Orchestrator.open(Lab.cluster())) {
            return SuiteRunner.on(cluster).run(Suite.read(suite));
        }
    }

    @Test
    void theCollectivesAndTheMatrixProductRunForReal() {
        RunResult result = run("""
                jobs:
                  - name: across
                    type: torch-collective
                    nodes: lab[1-2]
                    env: {GLOO_SOCKET_IFNAME: eth0}
                    config: {python: TORCH, device: cpu, ranks_per_node: 2, size: 1MiB, iterations: 2, warmup_iterations: 1}
                    matrix: {operation: [all-reduce, broadcast, gather, all-gather, round-robin]}
                    thresholds: {metric: bus_bw, min: 0.000001}
                  - type: health
                    nodes: lab1
                    config:
                      checks: gpu-compute
                      python: TORCH
                      gpu_compute: {device: cpu, size: 256}
                      python_packages: {required: torch>=2, wanted: [torch<1, no-such-package]}
                    thresholds: {metric: gpu_matmul}
                """);

        assertThat(result.verdict()).as(result.toJson()).isEqualTo(Verdict.PASS);
        assertThat(result.jobs().get(5).findings())
                .filteredOn(finding -> finding.code().equals("package"))
                .hasSize(2);
        assertThat(Lab.leftovers()).isEmpty();
    }

    @Test
    void readsTheRealKernelLog() {
        Path suite =
                Cli.file(folder, "log.yaml", "jobs: [{type: health, watch: kernel-log, config: {checks: kernel-log}}]");
        Cli root = Cli.run("run", suite, "--out", folder.resolve("run"), "--json");

        assertThat(root.result(folder).jobs().get(0).findings())
                .noneMatch(finding -> finding.verdict() == Verdict.ERROR);
        assertThat(root.result(folder).jobs().get(0).measurements()).anyMatch(lines -> lines.value() > 0);
    }

    @Test
    void oneWrongValueIsCaught() {
        Cli.file(home(), "sitecustomize.py", """
                import torch, torch.distributed as dist
                reduce, product = dist.all_reduce, torch.Tensor.__matmul__
                def spoilt(data, *rest):
                    reduce(data, *rest)
                    if dist.get_rank() == 1 and len(data) > 100:
                        data[77] += 1
                def miscounted(a, b):
                    c = product(a, b)
                    if c.dtype == torch.bfloat16:
                        c[3, 4] += 1
                    return c
                dist.all_reduce, torch.Tensor.__matmul__ = spoilt, miscounted
                """);

        RunResult result = run("""
                jobs:
                  - type: torch-collective
                    nodes: lab1
                    env: &spoilt {PYTHONPATH: /mnt/vet-test, PYTHONDONTWRITEBYTECODE: 1, GLOO_SOCKET_IFNAME: lo}
                    config: {python: TORCH, device: cpu, topology: intranode, ranks_per_node: 2, size: 4KiB, iterations: 1, warmup_iterations: 0}
                  - {type: health, nodes: lab2, env: *spoilt, config: {checks: gpu-compute, python: TORCH, gpu_compute: {device: cpu, size: 64}}}
                """);

        assertThat(result.jobs())
                .flatExtracting(JobResult::findings)
                .extracting(Finding::message)
                .containsExactly("rank 1 on lab1 received 1 wrong values", "GPU 0 computed 1 wrong values");
        assertThat(result.failedNodes()).containsExactly("lab1", "lab2");
    }
}
