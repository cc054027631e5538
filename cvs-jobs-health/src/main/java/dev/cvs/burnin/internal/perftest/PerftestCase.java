package dev.cvs.burnin.internal.perftest;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.cvs.ByteSize;
import dev.cvs.Shell;
import dev.cvs.burnin.PerftestConfig;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One program with one message size and one number of queue pairs. */
record PerftestCase(PerftestConfig.Test test, ByteSize size, int queuePairs) {
    static List<PerftestCase> all(PerftestConfig config) {
        Set<PerftestCase> cases = new LinkedHashSet<>();
        for (PerftestConfig.Test test : config.tests()) {
            List<ByteSize> sizes =
                    config.sizes().isEmpty() ? List.of(new ByteSize(isLatency(test) ? 2 : 1 << 20)) : config.sizes();
            for (ByteSize size : sizes) {
                config.queuePairs()
                        .forEach(count -> cases.add(new PerftestCase(test, size, isLatency(test) ? 1 : count)));
            }
        }
        return List.copyOf(cases);
    }

    /** How perftest spells a program or a kind of memory. */
    static String word(Enum<?> choice) {
        return Ascii.toLowerCase(choice.name());
    }

    private static boolean isLatency(PerftestConfig.Test test) {
        return test.name().endsWith("_LAT");
    }

    boolean isLatency() {
        return isLatency(test);
    }

    String name() {
        return word(test) + "-" + size + (isLatency() ? "" : "-q" + queuePairs);
    }

    Metric metric() {
        return isLatency() ? PerftestReader.LATENCY : PerftestReader.BANDWIDTH;
    }

    Map<String, String> labels(String device) {
        return ImmutableMap.of(
                "test",
                word(test),
                "size",
                size.toString(),
                "queue_pairs",
                Integer.toString(queuePairs),
                Measurement.DEVICE,
                device);
    }

    String program(PerftestConfig config) {
        return Shell.path(config.binDir().map(folder -> folder + "/").orElse("") + word(test));
    }

    /** The command line, but for what differs from rail to rail. */
    String commandLine(PerftestConfig config) {
        List<String> words = new ArrayList<>(List.of("-F", "-s", Long.toString(size.bytes())));
        if (isLatency()) {
            words.addAll(List.of("-n", Integer.toString(config.iterations())));
        } else {
            words.addAll(List.of(
                    "--report_gbits",
                    "-q",
                    Integer.toString(queuePairs),
                    "-D",
                    Long.toString(config.duration().toSeconds())));
            if (config.bidirectional()) {
                words.add("-b");
            }
        }
        if (config.rdmaCm()) {
            words.add("-R");
        } else {
            config.gidIndex().ifPresent(index -> words.addAll(List.of("-x", Integer.toString(index))));
        }
        words.addAll(config.extraArgs());
        return program(config) + " " + Shell.join(words);
    }
}
