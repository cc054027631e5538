package dev.cvs.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.burnin.PerftestConfig;
import dev.cvs.result.Percent;
import dev.cvs.result.Threshold;
import dev.cvs.translate.Translation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealthTranslatorTest {
    @TempDir
    Path folder;

    private Translation read(String text) throws IOException {
        return Translation.read(
                Files.writeString(folder.resolve("their.yaml"), text), Plugins.load(), Optional.empty());
    }

    private static <C> C config(Translation translation, int job, Class<C> type) {
        return type.cast(translation.suite().jobs().get(job).config());
    }

    @Test
    void mapsVetnodesEvaluations() throws IOException {
        Translation translation = read("""
                evals:
                  - {name: a, type: vetnode.evaluations.gpu_eval.GPUEval, max_temp: 45, max_used_memory: 0.2, colour: red}
                  - {name: b, type: vetnode.evaluations.cuda_eval.CUDAEval, requirements: [cuda-python]}
                  - {name: c, type: vetnode.evaluations.internet_access.InternetAccessEval, host: localhost}
                  - name: d
                    type: vetnode.evaluations.nccl_pytorch_eval.NcclPytorchEval
                    payload: 2 GB
                    min_bandwidth: 20 GB/s
                    requirements: [[torch==2.6, --index-url, somewhere], numpy]
                  - {name: d, type: vetnode.evaluations.nccl_lib_eval.NcclLibEval, topology: intranode}
                """);

        HealthConfig health = config(translation, 0, HealthConfig.class);
        assertThat(health.checks()).containsExactly("gpu", "gpu-compute", "tcp", "python-packages");
        assertThat(health.gpu())
                .contains(GpuConfig.builder()
                        .maxTemperature(45)
                        .maxMemoryUsed(new Percent(20))
                        .build());
        assertThat(health.tcp())
                .containsExactly(new HealthConfig.Target("localhost", 53, Optional.of(Duration.ofSeconds(3))));
        assertThat(health.pythonPackages())
                .contains(new HealthConfig.Packages(List.of("torch==2.6"), List.of("cuda-python", "numpy")));
        assertThat(config(translation, 1, TorchCollectiveConfig.class).size()).hasToString("2GiB");
        assertThat(translation.suite().jobs().get(1).thresholds())
                .containsExactly(Threshold.on("total_bw").min(20).build());
        assertThat(translation.suite().jobs().get(2).thresholds())
                .containsExactly(Threshold.on("bus_bw").min(15).build());
        assertThat(translation.suite().jobs().get(2).needs()).containsExactly("health");
        assertThat(translation.notes())
                .singleElement()
                .asString()
                .contains("their.yaml:2: evals.colour is not honoured");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            evals: [{type: vetnode.evaluations.gpu_eval.GpuEval}] | not one of vetnode's evaluations
            evals: [{type: vetnode.evaluations.random.RandomEval}] | nothing to evaluate
            evals: [] | nothing to evaluate
            evals: [{type: nccl_pytorch_eval.NcclPytorchEval, min_bandwidth: 20 Gb/s}] | write it like 15 GB/s
            evals: [{type: nccl_pytorch_eval.NcclPytorchEval, method: scatter}] | it is one of allreduce
            evals: [{type: gpu_eval.GPUEval, max_used_memory: 20}] | between 0 and 1
            preflight: {node_check: {enabled: false}, connectivity_check: {rdma: {connectivity_mode: skip}}} | nothing would be checked
            """)
    void refusesWhatCouldVetANodeUnseen(String text, String message) {
        assertThatThrownBy(() -> read(text)).isInstanceOf(ConfigException.class).hasMessageContaining(message);
    }

    @Test
    void aPlatformFileBringsItsUnwrittenDemands() throws IOException {
        HealthConfig health = config(
                read("host: {rocm_version: 7.0.2, gpu_count: '8', nic_pcie_width: '16'}"), 0, HealthConfig.class);

        assertThat(health.platform())
                .contains(PlatformConfig.builder()
                        .rocm("7.0.2")
                        .addBootOptions("iommu=pt")
                        .acs(false)
                        .numaBalancing(false)
                        .build());
        assertThat(health.checks()).containsExactly("platform", "gpu", "rdma", "kernel-log");
        assertThat(health.rdma().orElseThrow().pcieWidth()).hasValue(16);
    }

    @Test
    void aPreflightFileSaysWhatIsNotHonoured() throws IOException {
        Translation translation = read("""
                preflight:
                  node_check: {gpus_per_node: 8, rdma_interfaces: [a, b]}
                  connectivity_check: {rdma: {connectivity_mode: basic}, ifoe: {l2ping: {enabled: true}}}
                  node_smoke: {connectivity_mode: run, tier2_perf: true, hbm_gbs_min: 2000, allowed_procs: 'x, y'}
                """);

        HealthConfig health = config(translation, 0, HealthConfig.class);
        assertThat(health.rdma())
                .contains(RdmaConfig.builder().addDevices("a", "b").gidIndex(3).build());
        assertThat(health.gpu().orElseThrow().allowedProcesses()).containsExactly("x", "y");
        assertThat(health.gpuCompute().orElseThrow().minTflops()).hasValue(600);
        assertThat(config(translation, 2, TorchCollectiveConfig.class).topology())
                .isEqualTo(TorchCollectiveConfig.Topology.INTRANODE);
        assertThat(config(translation, 1, PerftestConfig.class).devices()).containsExactly("a", "b");
        assertThat(String.join("\n", translation.suite().jobs().get(2).unchecked()))
                .hasLineCount(2)
                .contains("l2ping.enabled is not honoured", "hbm_gbs_min is not honoured");
    }
}
