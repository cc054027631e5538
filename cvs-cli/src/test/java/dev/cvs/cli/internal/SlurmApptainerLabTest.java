package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** What an ordinary user does at a site that allows no daemon: Apptainer, inside an allocation. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class SlurmApptainerLabTest {
    @AfterEach
    void nothingIsLeftBehind() {
        Lab.awaitIdleSlurm();
        assertThat(Lab.leftovers()).isEmpty();
    }

    @Test
    void healthRcclWithLocateAndTorchrunPassOnTheJobsOwnGpus() {
        Cli.file(Lab.folder(), "apptainer-cluster.yaml", """
                orchestrator: slurm
                env: {PATH: "%s"}
                container: {image: /mnt/images/lab.sif, volumes: ["/usr:/usr:ro", "/etc:/etc:ro", /mnt, /opt/cvs-lab]}
                """.formatted(Lab.PATH_WITH_APPTAINER));
        Cli.file(Lab.folder(), "in-image.sh", "[ -e /in-image ] && [ $CUDA_VISIBLE_DEVICES = 0,1 ] || exit 9\n");
        Cli.file(Lab.folder(), "apptainer-suite.yaml", """
                jobs:
                  - {type: health, config: {checks: script, script: {name: inside, run: . /mnt/in-image.sh}}}
                  - type: rccl
                    config: {tests_dir: /mnt/bin, ranks_per_node: 1, min_size: 64KiB, max_size: 64KiB, env_script: /mnt/in-image.sh}
                    locate: {metric: peak_bus_bw, tolerance: 99%%}
                    thresholds: {metric: peak_bus_bw, min: 0.00001}
                  - {type: torchrun, nodes: "lab[1-2]", config: {device: cpu, python: %s, steps: 12, straggler_tolerance: 900%%}}
                """.formatted(System.getenv("CVS_LAB_PYTHON")));

        String said = Lab.on(
                "lab0",
                Lab.AS_TESTER + "salloc -Q -N4 --gpus-per-node=2 " + Lab.cvs()
                        + " run /mnt/apptainer-suite.yaml --cluster /mnt/apptainer-cluster.yaml 2>&1");

        assertThat(said).contains("Nodes:   PASS lab[1-4]", "Verdict: PASS");
    }
}
