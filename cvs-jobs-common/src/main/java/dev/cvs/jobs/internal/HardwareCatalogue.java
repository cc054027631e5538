package dev.cvs.jobs.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.cvs.ConfigException;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.ConfigFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * What healthy hardware has and reaches. Of the entries whose pattern is found in a device's model, the first counts.
 *
 * @param sources where the numbers are published, by the names that entries use
 */
public record HardwareCatalogue(Map<String, String> sources, List<Gpu> gpus, List<Nic> nics) {
    private static final String KIND = "a hardware file";

    /** A rate by the data sheet, and what a healthy device was seen to reach. */
    public record Rate(double peak, Optional<Double> attainable) {
        public Rate {
            checkArgument(peak > 0 && Double.isFinite(peak), "peak must be a positive number");
            checkArgument(
                    attainable.stream().allMatch(rate -> rate > 0 && rate <= peak),
                    "attainable must be above 0, and at most peak");
        }
    }

    /**
     * A model of GPU. What is absent is not demanded.
     *
     * @param perBoard the numbers in which it comes on a baseboard; none for a card
     * @param matmul dense bfloat16, in TFLOP/s
     * @param memory in GB/s
     * @param allReduce the bus bandwidth within a node, in GB/s
     */
    public record Gpu(
            String name,
            String match,
            List<Integer> perBoard,
            Optional<Double> memoryGb,
            Optional<Double> powerW,
            Optional<Integer> pcieWidth,
            Optional<Double> pcieSpeed,
            Optional<Integer> links,
            Optional<Rate> matmul,
            Optional<Rate> memory,
            Optional<Rate> allReduce,
            List<String> sources) {
        public Gpu {
            requirePattern(match);
            perBoard = ImmutableList.sortedCopyOf(perBoard);
            checkArgument(
                    Stream.<Optional<? extends Number>>of(
                                    memoryGb,
                                    powerW,
                                    pcieWidth,
                                    pcieSpeed,
                                    links,
                                    perBoard.stream().findFirst())
                            .flatMap(Optional::stream)
                            .allMatch(number -> number.doubleValue() > 0 && Double.isFinite(number.doubleValue())),
                    "the numbers of '%s' must be positive",
                    name);
        }
    }

    /** A model of NIC, with the rate of all its ports together. */
    public record Nic(String name, String match, double rateGbps, List<String> sources) {
        public Nic {
            requirePattern(match);
            checkArgument(rateGbps > 0 && Double.isFinite(rateGbps), "rate_gbps must be a positive number");
        }
    }

    public static HardwareCatalogue bundled() {
        String name = "hardware.yaml";
        return ConfigFiles.parse(
                Path.of(name), Bundled.text(HardwareCatalogue.class, name), HardwareCatalogue.class, KIND);
    }

    /** The file's entries come first. */
    public HardwareCatalogue overriddenBy(Path file) {
        HardwareCatalogue own = ConfigFiles.read(file, HardwareCatalogue.class, KIND);
        if (own.gpus.isEmpty() && own.nics.isEmpty()) {
            throw new ConfigException(file + ": it has neither gpus nor nics");
        }
        return new HardwareCatalogue(
                sources,
                ImmutableList.copyOf(Iterables.concat(own.gpus, gpus)),
                ImmutableList.copyOf(Iterables.concat(own.nics, nics)));
    }

    public Optional<Gpu> gpu(String model) {
        return gpus.stream()
                .filter(gpu -> Pattern.compile(gpu.match()).matcher(model).find())
                .findFirst();
    }

    public Optional<Nic> nic(String model) {
        return nics.stream()
                .filter(nic -> Pattern.compile(nic.match()).matcher(model).find())
                .findFirst();
    }

    private static void requirePattern(String match) {
        try {
            Pattern.compile(match);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("match is not a regular expression: " + e.getDescription(), e);
        }
    }
}
