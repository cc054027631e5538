package dev.cvs.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.Plugins;
import dev.cvs.jobs.internal.HardwareCatalogue;
import dev.cvs.suite.LogVerifier;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitTest {
    private static final HardwareCatalogue CATALOGUE = HardwareCatalogue.bundled();

    @Test
    void everyEntryNamesItsSources() {
        assertThat(Stream.concat(
                        CATALOGUE.gpus().stream().map(HardwareCatalogue.Gpu::sources),
                        CATALOGUE.nics().stream().map(HardwareCatalogue.Nic::sources)))
                .isNotEmpty()
                .allSatisfy(sources -> assertThat(sources)
                        .isNotEmpty()
                        .isSubsetOf(CATALOGUE.sources().keySet()));
    }

    @ParameterizedTest
    @CsvSource({
        "NVIDIA H100 PCIe, H100 PCIe",
        "NVIDIA H100 NVL,",
        "NVIDIA H200 NVL,",
        "NVIDIA GH200 120GB,",
        "NVIDIA GB200, GB200",
        "AMD Instinct MI300X VF, MI300X",
        "A100-SXM4-40GB, A100 SXM 40GB"
    })
    void cardsAreKeptApartFromBoards(String model, String entry) {
        assertThat(CATALOGUE.gpu(model).map(HardwareCatalogue.Gpu::name)).isEqualTo(Optional.ofNullable(entry));
    }

    /** Every result of the corpus that is healthy, has large messages, and is of hardware that the catalogue or its own source describes. */
    @EnabledIfEnvironmentVariable(named = "CVS_CORPUS", matches = ".+")
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rccl | nccl-tests/old-error-col-allreduce.log | A100-SXM4-40GB | 0 | 0
            rccl | nccl-tests/old-no-redop-allgather.log | A100-SXM4-40GB | 0 | 0
            rccl | nccl-tests/info-splits-rows.log | NVIDIA H100 80GB HBM3 | 0 | 0
            rccl | rccl-tests/mi300x-vf-allreduce.log | AMD Instinct MI300X VF | 0 | 0
            rccl | rccl-tests/mi300x-collapsed-spaces.log | AMD Instinct MI300X | 0 | 0
            rccl | rccl-tests/allreduce.jsonl | AMD Instinct MI300X | 0 | 0
            rccl | rccl-tests/mi355x-alltoall-trimmed.log | AMD Instinct MI355X | 0 | 0
            rccl | rccl-tests/two-node-no-avg-line.log | | 8 | 400
            rccl | nccl-tests/srun-prefix-healthy.log | | 4 | 200
            rccl | nccl-tests/allgather-512-ranks.log | | 2 | 200
            rccl | nccl-tests/v2.17-two-runs-reduced-maxbytes.log | | 1 | 400
            perftest | perftest/ib_write_bw-roce-gbits.log | | 1 | 100
            perftest | perftest/ib_write_bw-mbps-client-and-server.log | | 1 | 200
            transferbench | transferbench/a2a-mi300x.txt | AMD Instinct MI300X | 0 | 0
            """)
    void noHealthyPublishedResultMissesItsLimitAndHalfOfItWould(
            String type, String file, String model, int rails, double rate) {
        Optional<HardwareCatalogue.Gpu> gpu =
                Optional.ofNullable(model).map(name -> CATALOGUE.gpu(name).orElseThrow());
        Limit limit = switch (type) {
            case "perftest" -> Limit.rail(rate);
            case "transferbench" ->
                Limit.link(model, gpu.orElseThrow().allReduce().orElseThrow(), 7);
            default ->
                gpu.map(entry -> Limit.allReduce(model, entry.allReduce().orElseThrow()))
                        .orElseGet(() -> Limit.acrossNodes(rails, rate));
        };
        String metric = Map.of("rccl", "peak_bus_bw", "perftest", "bandwidth", "transferbench", "a2a_average")
                .get(type);

        assertThat(LogVerifier.of(Plugins.load().jobType(type), Map.of())
                        .verify(List.of(Path.of(System.getenv("CVS_CORPUS"), file)))
                        .jobs()
                        .get(0)
                        .measurements())
                .filteredOn(value -> value.metric().equals(metric))
                .isNotEmpty()
                .allSatisfy(value -> assertThat(limit.value()).isStrictlyBetween(value.value() / 2, value.value()));
    }
}
