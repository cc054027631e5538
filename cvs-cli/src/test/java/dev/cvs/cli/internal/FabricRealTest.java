package dev.cvs.cli.internal;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real perftest, rdma tools, Open MPI 5 and UCX on two guests, each with two Soft-RoCE rails. */
@EnabledIfEnvironmentVariable(named = "CVS_REAL", matches = ".+")
@ExtendWith(Guests.class)
@Timeout(value = 10, unit = MINUTES)
class FabricRealTest {
    private static final String RDMA_CHECK = "jobs: [{type: health, config: {checks: [rdma]}}]";
    private static final int PAYLOAD_PACKETS = 50;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"4.5, false", "25.01, false", "25.01, true"})
    void perftestMeasuresEachRailOverItsOwnDevice(String release, boolean rdmaCm) throws IOException {
        List<Long> before = packetsReceived();

        JobResult job = perftest(release, "rdma_cm: " + rdmaCm);

        assertPassed(job);
        assertThat(measured(job, "bandwidth")).containsExactlyInAnyOrder("rxe0", "rxe1");
        List<Long> after = packetsReceived();
        assertThat(IntStream.range(0, 4).mapToObj(rail -> after.get(rail) - before.get(rail)))
                .isNotEmpty()
                .allMatch(packets -> packets > PAYLOAD_PACKETS);
    }

    @Test
    void anOldPerftestDoesNotMeasureOneRailUnderTheNameOfAnother() throws IOException {
        JobResult job = perftest("4.5", "rdma_cm: true");

        assertThat(job.verdict()).isEqualTo(Verdict.ERROR);
        assertThat(Guests.blame(job)).isNotEmpty().allMatch(blame -> blame.matches("ERROR .* rxe1"));
        assertThat(measured(job, "bandwidth")).containsExactly("rxe0");
    }

    @Test
    void perftestMeasuresLatency() throws IOException {
        JobResult job = perftest("25.01", "tests: [ib_send_lat, ib_read_lat], sizes: 2, iterations: 20, devices: rxe1");

        assertPassed(job);
        assertThat(measured(job, "latency")).containsExactly("rxe1", "rxe1");
    }

    @Test
    void theRdmaCheckPassesSoundRails() throws IOException {
        assertPassed(Guests.run(folder, RDMA_CHECK));
    }

    @Test
    void aCutRailIsNamedAndTheOtherIsStillMeasured() throws IOException {
        Guests.control("cut", "2", "1");
        try {
            JobResult check = Guests.run(folder, RDMA_CHECK);
            assertThat(Guests.blame(check)).isNotEmpty().allMatch(blame -> blame.matches("FAIL rdma-port vm2 rxe1/1"));
            assertThat(check.nodes()).containsEntry("vm1", Verdict.PASS);

            JobResult job = perftest("25.01", "rdma_cm: true");
            assertThat(Guests.blame(job))
                    .contains("FAIL rail-down vm2 rxe1")
                    .noneMatch(blame -> blame.matches("FAIL \\S+ vm1.*"));
            assertThat(measured(job, "bandwidth")).containsExactly("rxe0");
        } finally {
            Guests.control("restore", "2", "1");
        }
    }

    @Test
    void aCollectiveUnderOpenMpi5TakesTheRailThatUcxIsGiven() throws IOException {
        long before = packetsReceived().get(1);

        JobResult job = rccl("STAND_IN_NETWORK: IB", "pml: ucx, hcas: rxe1, ucx_tls: 'rc,self'");

        assertPassed(job);
        assertThat(job.facts()).containsEntry("pml", "ucx").containsEntry("network", "IB");
        assertThat(packetsReceived().get(1) - before).isGreaterThan(PAYLOAD_PACKETS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            STAND_IN_NETWORK: Socket                   | pml: ob1                    | ERROR tcp-fallback - -
            STAND_IN_NETWORK: IB, STAND_IN_CORRUPT: 1  | pml: ob1                    | FAIL wrong-values - -
            STAND_IN_NETWORK: IB                       | pml: ob1, ranks_per_node: 2 | ERROR not-run - -
            STAND_IN_NETWORK: IB                       | pml: ucx, ucx_tls: cuda_ipc | ERROR not-run - -
            """)
    void aCollectiveThatIsNotSoundDoesNotPass(String env, String keys, String blame) throws IOException {
        JobResult job = rccl(env, keys);

        assertThat(Guests.blame(job)).as("%s", job.findings()).contains(blame);
        assertThat(job.verdict().name()).isEqualTo(blame.substring(0, blame.indexOf(' ')));
    }

    /** Emulated devices are slow and uneven, so the load is small and no pair counts as lagging. */
    private JobResult perftest(String release, String keys) throws IOException {
        Path programs = release.equals("4.5") ? Path.of("/usr/bin") : RealPrograms.folder("fabric/perftest-25");
        return run(new StarterSuite("perftest")
                .with(
                        "config: {tests: ib_write_bw, sizes: 1KiB, queue_pairs: 1, duration: 4s, retest: 99%, gpu_memory: none}")
                .with("config: {extra_args: [-t, '4', -Q, '1'], bin_dir: " + programs + ", " + keys + "}"));
    }

    private JobResult rccl(String env, String keys) throws IOException {
        return run(new StarterSuite("rccl")
                .with("env: {STAND_IN_GPUS: 1, " + env + "}")
                .with(
                        "config: {collectives: all_reduce, ranks_per_node: 1, min_size: 64KiB, max_size: 128KiB, iterations: 2,"
                                + " warmup_iterations: 1}")
                .with("config: {mpi_dir: %s, tests_dir: %s, %s}"
                        .formatted(RealPrograms.folder("openmpi5"), RealPrograms.folder("fabric/rccl-tests"), keys)));
    }

    private JobResult run(StarterSuite suite) throws IOException {
        return Guests.run(folder, suite.toString());
    }

    /** By rxe0 and rxe1 of vm1, and then of vm2. */
    private static List<Long> packetsReceived() {
        return Guests.onBoth("cat /sys/class/infiniband/rxe[01]/ports/1/hw_counters/rcvd_pkts").stream()
                .flatMap(String::lines)
                .map(Long::valueOf)
                .toList();
    }

    /** The devices that have a figure. With two nodes, it is neither's alone. */
    private static List<String> measured(JobResult job, String metric) {
        return job.measurements().stream()
                .filter(value -> value.metric().equals(metric) && value.value() > 0)
                .map(value -> value.labels().get(Measurement.DEVICE))
                .toList();
    }

    private static void assertPassed(JobResult job) {
        assertThat(job.nodes().values()).as("%s", job.findings()).containsExactly(Verdict.PASS, Verdict.PASS);
        assertThat(job.verdict()).isEqualTo(Verdict.PASS);
    }
}
