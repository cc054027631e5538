package dev.cvs.burnin;

import dev.cvs.Plugins;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.suite.LogVerifier;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Output in the tools' formats, and ways to look at what was made of it. */
final class Outputs {
    static final String RULE = "-".repeat(87) + "\n";

    static final String RVS = """
            ROCm Validation Suite (version 1.2.0)
            Supported GPUs available:
            0000:05:00.0 - GPU[ 2 -   111] AMD Instinct MI300X (Device 29857)
            0000:26:00.0 - GPU[ 3 - 22222] AMD Instinct MI300X (Device 29857)
            [RESULT] [ 10.1     ] Action name :fp8
            [RESULT] [ 10.200000] Module name :gst
            [RESULT] [ 10.300000] [fp8] [GPU::   111] Start of GPU ramp up
            [RESULT] [ 10.300000] [fp8] [GPU:: 22222] Start of GPU ramp up
            [RESULT] [ 11.300000] [fp8] [GPU::   111] GFLOPS 5
            [RESULT] [ 20.300000] [fp8] [GPU::   111] GFLOPS 1300000 Target GFLOPS: 1000000 met: TRUE
            [RESULT] [ 20.400000] [fp8] [GPU:: 22222] GFLOPS 1200000 Target GFLOPS: 1000000 met: TRUE
            """;

    static final String RVS_LISTING = RVS.substring(0, RVS.indexOf("[RESULT]"));

    static final String A2A = """
            TransferBench v1.67.00
            │ SRC\\DST │ GPU 00  GPU 01  GPU 02 │  STotal │  Actual │
            ├---------┼------------------------┼---------┼---------┤
            │ GPU 00  │  N/A    41.00   42.00  │   83.00 │   82.00 │
            │ GPU 01  │ 43.00    N/A    44.00  │   87.00 │   86.00 │
            │ GPU 02  │ 45.00   46.00    N/A   │   91.00 │   90.00 │
            │ RTotal  │ 88.00   87.00   86.00  │  261.00 │  258.00 │
                                       │ CPU Timed: │  250.00 │
            Average   bandwidth (GPU Timed):   43.500 GB/s
            Aggregate bandwidth (GPU Timed):  261.000 GB/s
            Aggregate bandwidth (CPU Timed):  250.000 GB/s
            """;

    static final String P2P = """
            Unidirectional copy peak bandwidth GB/s [Local read / Remote write] (GPU-Executor: GFX)
             SRC+EXE\\DST    CPU 00       GPU 00    GPU 01
              CPU 00  ->     90.00        21.00     22.00
              GPU 00  ->     23.00      1500.00     48.00
              GPU 01  ->     24.00        50.00   1500.00
            Averages (During UniDir):       N/A     21.50     23.50     49.00
            Bidirectional copy peak bandwidth GB/s [Local read / Remote write] (GPU-Executor: GFX)
                 SRC\\DST    CPU 00       GPU 00    GPU 01
              GPU 00  ->     20.00          N/A     45.00
              GPU 00 <-      20.00          N/A     46.00
              GPU 00 <->     40.00          N/A     91.00
            Averages (During  BiDir):       N/A     20.00     20.00     45.50
            """;

    static final String SCALING = """
            - Copying 268435456 bytes from GPU 0 to other devices
            NumCUs   CPU00        GPU00        GPU01
               1     20.00        30.00        25.00
               2     40.00      1500.00        49.00
             Best    40.00(  2) 1500.00(  2)   49.00(  2)
            """;

    static final String SCHMOO = """
                   | Local Read  | Local Write | Local Copy  | Remote Read | Remote Write| Remote Copy |
              #CUs |G00->G00->N00|N00->G00->G00|G00->G00->G00|G01->G00->N00|N00->G00->G01|G00->G00->G01|
                32      1700.000      1300.000      1301.000        49.000        49.100        49.200
            """;

    static final String HEALTHCHECK = """
            Testing HBM performance [READ]             ..PASS
            Testing bidirectional host<->device copies ..PASS
            Testing all-to-all XGMI copies             ..PASS
            """;

    static final String DCGM = """
            {
              "DCGM Diagnostic" : { "test_categories" : [
                { "category" : "Deployment", "tests" : [ { "name" : "software",
                  "results" : [ { "entity_group" : "GPU", "entity_id" : 0, "status" : "Pass" } ],
                  "test_summary" : { "status" : "Pass" } } ] },
                { "category" : "Hardware", "tests" : [ { "name" : "memory", "results" : [
                  { "entity_group" : "GPU", "entity_id" : 0, "status" : "Pass", "info" : [ "a { in a text" ] },
                  { "entity_group" : "GPU", "entity_id" : 1, "status" : "Pass" } ],
                  "test_summary" : { "status" : "Pass" } } ] } ] },
              "metadata" : { "Driver Version Detected" : "570.1", "version" : "4.2.3" }
            }
            """;

    private Outputs() {}

    static String bandwidth(long size, double gbits) {
        return RULE + "     RDMA_Write BW Test\n Dual-port : OFF\t\tDevice         : mlx5_0\n" + RULE
                + " #bytes     #iterations    BW peak[Gb/sec]    BW average[Gb/sec]   MsgRate[Mpps]\n"
                + " " + size + "  5000  0.00  " + gbits + "  0.04\n" + RULE;
    }

    static String latency(long size, double micros) {
        return RULE + "     RDMA_Write Latency Test\n"
                + " #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]    t_stdev[usec]"
                + "   99% percentile[usec]   99.9% percentile[usec]\n"
                + " " + size + "  1000  1.50  9.00  1.90  " + micros + "  0.10  3.00  8.00\n" + RULE;
    }

    /** What RVS prints for one action. */
    static String rvsAction(String name, String module, String lines) {
        return "Action name :" + name + "\nModule name :" + module + "\n" + lines + "\n";
    }

    static String section(String name, String text, int exitCode) {
        return "cvs: begin " + name + "\n" + text + "\ncvs: end " + name + " " + exitCode + "\n";
    }

    static JobResult verify(String type, Path file) {
        return LogVerifier.of(Plugins.load().jobType(type), Map.of())
                .verify(List.of(file))
                .jobs()
                .get(0);
    }

    static JobResult verify(Path folder, String type, String text) {
        return verify(type, write(folder, "saved.log", text));
    }

    static Path write(Path folder, String name, String text) {
        try {
            return Files.writeString(folder.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The values of a metric among the measurements that have all these label values. */
    static List<Double> values(JobResult job, String metric, String... labels) {
        return job.measurements().stream()
                .filter(value ->
                        value.metric().equals(metric) && value.labels().values().containsAll(List.of(labels)))
                .map(Measurement::value)
                .toList();
    }

    /** Each finding that blocks, as verdict, code, node and device. */
    static List<String> blame(JobResult job) {
        return job.findings().stream()
                .filter(Finding::blocks)
                .map(finding -> String.join(
                        " ",
                        finding.verdict().name(),
                        finding.code(),
                        finding.node().orElse("-"),
                        finding.labels().getOrDefault(Measurement.DEVICE, "-")))
                .distinct()
                .toList();
    }
}
