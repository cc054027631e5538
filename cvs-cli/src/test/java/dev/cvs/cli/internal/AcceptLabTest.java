package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** {@code cvs inventory} and {@code cvs accept} over real SSH, on nodes that have PyTorch but neither GPUs nor RDMA. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class AcceptLabTest {
    @TempDir
    Path folder;

    @Test
    void itRunsWhatCanRunAndNamesTheRest() {
        Path cluster = Cli.file(
                Lab.folder(), "two.yaml", TextFiles.read(Lab.clusterFile()).replaceAll(".*name: lab[34].*", ""));
        Path run = folder.resolve("run");

        Cli accepted =
                Cli.run("accept", "--cluster", cluster, "--python", System.getenv("CVS_LAB_PYTHON"), "--out", run);

        Map<String, JobResult> jobs = Maps.uniqueIndex(RunResult.read(run).jobs(), JobResult::name);
        assertThat(Maps.transformValues(jobs, JobResult::verdict))
                .containsAllEntriesOf(Map.of(
                        "gpus",
                        Verdict.ERROR,
                        "rails",
                        Verdict.ERROR,
                        "compute",
                        Verdict.PASS,
                        "collectives",
                        Verdict.PASS,
                        "training",
                        Verdict.PASS));
        assertThat(jobs.get("compute").measurements())
                .extracting(Measurement::metric)
                .contains("gpu_memory_bandwidth", "gpu_host_bandwidth");
        assertThat(accepted.out()).startsWith("Covered on all nodes: ").contains("no RDMA port is active");
        assertThat(Lab.leftovers()).isEmpty();
    }
}
