package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.cvs.internal.shared.TextFiles;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** The {@code torchrun} starter with real PyTorch on the four nodes' CPUs. Faults come in through a {@code sitecustomize.py}. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class TorchrunLabTest {
    /** Changes the activation function in the ranks of one node. */
    private static final String FAULT = """
            import os, time
            if "LOCAL_RANK" in os.environ and os.environ["CVS_NODE"] in ("lab2", "lab3"):
                import torch
                real = torch.nn.functional.gelu
                def slow(x):
                    time.sleep(1.2 if x.requires_grad and not torch.are_deterministic_algorithms_enabled() else 0)
                    return real(x)
                def wrong(x):
                    return real(x) * (1 + 2 ** -20)
                torch.nn.functional.gelu = slow if os.environ["CVS_NODE"] == "lab2" else wrong
            """;

    @TempDir
    Path folder;

    @AfterEach
    void nothingIsLeftBehind() {
        assertThat(Lab.leftovers()).isEmpty();
        assertThat(Lab.on("lab1", "ls /tmp")).doesNotContain("torchelastic");
    }

    @Test
    void theStarterPassesWithOnlyTheDeviceChanged() {
        JobResult job = run(starter(), "");

        assertThat(job.findings()).isEmpty();
        assertThat(job.nodes().values()).hasSize(4).containsOnly(Verdict.PASS);
        assertThat(job.measurements())
                .extracting(Measurement::metric)
                .contains("final_loss", "tokens_total", "tflops_per_gpu", "step_time_p95", "compute_time", "wait_time");
    }

    @Test
    void aStragglerAndADeviceThatComputesWronglyAreEachNamed() throws IOException {
        Cli.file(Files.createDirectories(Lab.folder().resolve("faults")), "sitecustomize.py", FAULT);

        JobResult job = run(
                starter().replace("steps: 30", "steps: 8\n      straggler_tolerance: 400%"),
                ", PYTHONPATH: /mnt/faults");

        assertThat(job.findings())
                .extracting(Finding::code, finding -> finding.node().orElseThrow())
                .containsExactly(tuple("silent-corruption", "lab3"), tuple("straggler", "lab2"));
        assertThat(job.nodes().values()).containsExactly(Verdict.PASS, Verdict.FAIL, Verdict.FAIL, Verdict.PASS);
    }

    @Test
    void aScriptOfTheUsersIsRunAndItsCrashIsBlamedOnItsNode() {
        Cli.file(Lab.folder(), "own.py", """
                import ctypes, os, sys, torch, torch.distributed as dist
                dist.init_process_group("gloo")
                for step in range(int(os.environ["CVS_STEPS"])):
                    dist.all_reduce(torch.ones(1))
                    print(f"iter {step}, loss = {9 - step / 10}")
                    if step == 5 and dist.get_rank() == int(sys.argv[1]):
                        ctypes.string_at(0)
                """);

        JobResult job = run("""
                jobs:
                  - type: torchrun
                    nodes: lab[1-2]
                    config: {device: cpu, script: /mnt/own.py, args: 1, step_pattern: 'iter (?<step>\\d+), loss = (?<loss>\\S+)'}
                """, "");

        assertThat(job.findings()).extracting(Finding::code).containsExactly("segfault");
        assertThat(job.nodes().values()).containsExactly(Verdict.ERROR, Verdict.FAIL);
    }

    @Test
    void aHangNamesItsRank() throws IOException {
        Cli.file(Files.createDirectories(Lab.folder().resolve("hang")), "sitecustomize.py", """
                import itertools, os, time
                if os.environ.get("RANK") == "1":
                    import torch
                    real, calls = torch.nn.functional.gelu, itertools.count()
                    torch.nn.functional.gelu = lambda x: real(x) if next(calls) < 12 else time.sleep(600)
                """);

        JobResult job = run(
                "jobs: [{type: torchrun, nodes: 'lab[1-2]', config: {device: cpu, step_timeout: 8s}}]",
                ", PYTHONPATH: /mnt/hang");

        assertThat(job.findings()).extracting(Finding::code).containsExactly("fell-behind", "timeout");
        assertThat(job.findings().get(0).labels()).containsEntry("rank", "1");
        assertThat(job.nodes().values()).containsExactly(Verdict.ERROR, Verdict.FAIL);
    }

    private static String starter() {
        return Cli.run("init", "torchrun").out().replace("device: gpu", "device: cpu");
    }

    private JobResult run(String suite, String moreEnv) {
        Path python = Path.of(System.getenv("CVS_LAB_PYTHON"));
        Path cluster = Cli.file(
                Lab.folder(),
                "torch-cluster.yaml",
                "env: {PATH: \"" + python.getParent() + ":$PATH\"" + moreEnv + "}\n"
                        + TextFiles.read(Lab.clusterFile()));
        return Cli.run(
                        "run",
                        Cli.file(folder, "suite.yaml", suite),
                        "--cluster",
                        cluster,
                        "--out",
                        folder.resolve("run"),
                        "--json")
                .result(folder)
                .jobs()
                .get(0);
    }
}
