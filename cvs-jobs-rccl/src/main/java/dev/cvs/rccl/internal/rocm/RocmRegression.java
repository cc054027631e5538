package dev.cvs.rccl.internal.rocm;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import dev.cvs.translate.Section;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The {@code regression} block of a ROCm CVS configuration, as a matrix. */
final class RocmRegression {
    private static final String MIN_CHANNELS = "NCCL_MIN_NCHANNELS";
    private static final String MAX_CHANNELS = "NCCL_MAX_NCHANNELS";

    private final Map<String, List<?>> axes = new TreeMap<>();
    private final Section regression;

    RocmRegression(Section regression) {
        this.regression = regression;
        regression.keys().forEach(name -> axes.put(name, regression.texts(name)));
        List<?> least = requireNonNullElse(axes.remove(MIN_CHANNELS), List.of());
        List<?> most = requireNonNullElse(axes.remove(MAX_CHANNELS), List.of());
        if (least.size() != most.size()) {
            regression.refuse(
                    least.isEmpty() ? MAX_CHANNELS : MIN_CHANNELS,
                    MIN_CHANNELS + " and " + MAX_CHANNELS + " are paired, so they need as many values");
        }
        axes.put(
                "channels",
                Streams.zip(
                                least.stream(),
                                most.stream(),
                                (min, max) -> ImmutableMap.of(MIN_CHANNELS, min, MAX_CHANNELS, max))
                        .toList());
        axes.values().removeIf(List::isEmpty);
    }

    /** Empty if there is nothing to run. NCCL has a tree algorithm only for all_reduce. */
    Optional<Map<String, List<?>>> matrix(String collective) {
        Map<String, List<?>> matrix = new LinkedHashMap<>(axes);
        if (!collective.startsWith("all_reduce")) {
            matrix.computeIfPresent(
                    "NCCL_ALGO",
                    (name, values) -> values.stream()
                            .filter(value -> !Ascii.equalsIgnoreCase(value.toString(), "tree"))
                            .toList());
        }
        if (!matrix.equals(axes)) {
            regression.warn("NCCL_ALGO", "Tree is run for all_reduce alone");
        }
        return Optional.of(matrix)
                .filter(cells -> !cells.isEmpty() && cells.values().stream().noneMatch(List::isEmpty));
    }
}
