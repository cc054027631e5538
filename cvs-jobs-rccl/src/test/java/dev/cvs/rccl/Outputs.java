package dev.cvs.rccl;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Made-up output in the benchmarks' formats: sizes of 1, 2 and 4 KiB at 10, 20 and 40 GB/s. */
final class Outputs {
    static final List<Integer> SIZES = List.of(1024, 2048, 4096);

    private Outputs() {}

    static String table(String collective, String type, int ranks) {
        return "# Collective test starting: " + collective + "_perf\n"
                + "# nThread 1 nGpus 1 minBytes 1024 maxBytes 4096 step: 2(factor) warmup iters: 5 iters: 20 validation: 1\n"
                + IntStream.range(0, ranks)
                        .mapToObj(
                                rank -> "#  Rank " + rank + " Group 0 Pid 7 on 9node device " + rank + " [0x01] GPU\n")
                        .collect(joining())
                + "#    out-of-place    in-place\n"
                + "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n"
                + SIZES.stream().map(size -> row(size, type)).collect(joining())
                + "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 23.3\n";
    }

    static String row(int size, String type) {
        int rate = size / 1024 * 10;
        return "  " + size + "  " + size / 4 + "  " + type + "  sum  -1  7.5  1.00  " + rate + ".00  0  7.6  2.00  "
                + (rate + 1) + ".00  0\n";
    }

    static List<String> records(String name, String type) {
        return SIZES.stream()
                .flatMap(size -> Stream.of(0, 1)
                        .map(inPlace -> "{\"name\":\"" + name + "\", \"ranks\":4, \"gpusPerRank\":1, \"size\":" + size
                                + ", \"type\":\"" + type + "\", \"redop\":\"sum\", \"inPlace\":" + inPlace
                                + ", \"time\":7.5, \"algBw\":1.0, \"busBw\":" + (size / 1024 * 10 + inPlace)
                                + ".004, \"wrong\":\"0\"}"))
                .toList();
    }

    static String array(List<String> records) {
        return "[\n" + String.join(",\n", records) + "\n]\n";
    }
}
