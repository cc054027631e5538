package dev.cvs.burnin.internal.rvs;

import com.google.common.collect.ImmutableSet;
import dev.cvs.log.LogLine;
import dev.cvs.result.Metric;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What RVS has said of one action. GPUs are known by RVS's ids; the empty id stands for lines that name none. */
final class RvsAction {
    /** These modules end with a verdict or a figure for each GPU that they start on. */
    private static final ImmutableSet<String> CONCLUSIVE =
            ImmutableSet.of("gst", "iet", "babel", "pebb", "mem", "smqt", "peqt", "tst", "pulse");

    record Result(boolean passed, String text, LogLine line) {}

    record Figure(Metric metric, String gpu, Map<String, String> labels) {}

    record Reading(double value, LogLine line) {}

    final String name;
    final Map<String, Result> results = new LinkedHashMap<>();
    final Map<Figure, Reading> figures = new LinkedHashMap<>();

    /** The GPUs that the action started on, or has a result for. The far end of a link counts. */
    final Set<String> gpus = new HashSet<>();

    final RvsMemory memory = new RvsMemory(this);

    /** The first error about each GPU. */
    final Map<String, LogLine> errors = new LinkedHashMap<>();

    /** Whether the action could not run, so that its errors and its verdict say nothing of the GPUs. */
    boolean obstructed;

    /** Whether RVS has gone on to something else. */
    boolean ended;

    String module = "";
    Optional<Result> summary = Optional.empty();
    private final Set<String> awaited = new LinkedHashSet<>();

    RvsAction(String name) {
        this.name = name;
    }

    /** Something has started, such as {@code GPU 123}, of which an end is due. */
    void await(String what) {
        awaited.add(what);
    }

    void arrived(String what) {
        awaited.remove(what);
    }

    void arrivedAll() {
        awaited.clear();
    }

    /** An action may repeat, and then its first failure stands. */
    void result(String gpu, Result result) {
        results.merge(gpu, result, (earlier, later) -> earlier.passed() ? later : earlier);
        arrived("GPU " + gpu);
        if (!gpu.isEmpty()) {
            gpus.add(gpu);
        }
    }

    /** Keeps the lowest of a figure's values, or the highest of a power. */
    void figure(Figure figure, double value, LogLine line) {
        double sign = figure.metric().equals(RvsReader.POWER) ? -1 : 1;
        figures.merge(
                figure,
                new Reading(value, line),
                (earlier, later) ->
                        Double.isNaN(later.value()) || sign * later.value() < sign * earlier.value() ? later : earlier);
    }

    /** The values of a metric that has no label but the GPU. */
    Map<String, Reading> readings(Metric metric) {
        Map<String, Reading> readings = new LinkedHashMap<>();
        figures.forEach((figure, reading) -> {
            if (figure.metric().equals(metric)) {
                readings.put(figure.gpu(), reading);
            }
        });
        return readings;
    }

    /** What has no result although it should. */
    Optional<String> lacking() {
        if (obstructed) {
            return Optional.empty();
        }
        if (!awaited.isEmpty()) {
            return Optional.of(name + " has no result for " + String.join(", ", awaited));
        }
        return CONCLUSIVE.contains(module) && results.isEmpty() && summary.isEmpty()
                ? Optional.of(name + " has no result")
                : Optional.empty();
    }
}
