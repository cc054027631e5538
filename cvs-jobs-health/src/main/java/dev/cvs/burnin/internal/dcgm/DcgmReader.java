package dev.cvs.burnin.internal.dcgm;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multimaps;
import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Judges what {@code dcgmi diag} printed, as JSON or as a table. */
public final class DcgmReader extends ToolReader {
    private static final Metric PASSED = Metric.higher("passed", "", "test", Measurement.DEVICE);
    private static final Metric PCIE = Metric.higher("pcie_bandwidth", "GB/s", "test", Measurement.DEVICE, "direction");
    private static final Metric GFLOPS = Metric.higher("gflops", "GFLOP/s", "test", Measurement.DEVICE);
    private static final Metric POWER = Metric.neutral("power", "W", "test", Measurement.DEVICE);
    public static final ImmutableList<Metric> METRICS = ImmutableList.of(PASSED, PCIE, GFLOPS, POWER);

    private static final Pattern BANDWIDTH =
            Pattern.compile("(GPU to Host|Host to GPU|bidirectional) bandwidth:\\s*+([\\d.]++) GB/s");
    private static final Pattern SPEED = Pattern.compile("approximately ([\\d.]++) gigaflops");
    private static final Pattern WATTS = Pattern.compile("(?:power average|average power usage):\\s*+([\\d.]++) W");
    private static final Pattern ERROR = Pattern.compile("(?i)^(?:Error\\b|Unable to)");

    private final int level;
    private final List<DcgmResult> results = new ArrayList<>();
    private final DcgmJson json = new DcgmJson(this, results);
    private final DcgmTable table = new DcgmTable(this, results);

    /** A run is held to this level, or to a higher one whose tests it lists. */
    public DcgmReader(int level) {
        this.level = level;
    }

    @Override
    protected void read(String text, LogLine line) {
        if (!json.read(text, line)
                && !table.read(text, line)
                && ERROR.matcher(text).find()) {
            complain(line);
        }
    }

    @Override
    protected void conclude() {
        json.conclude();
        table.conclude();
        Multimaps.index(results, DcgmResult::test).asMap().values().forEach(this::judge);
        if (!results.isEmpty() && results.stream().allMatch(result -> result.passed() || result.skipped())) {
            if (level >= 3 || results.stream().anyMatch(DcgmResult::stressesGpu)) {
                require(DcgmResult::stressesGpu, "stress test");
            } else if (level == 2 || results.stream().anyMatch(DcgmResult::exercisesGpu)) {
                require(DcgmResult::exercisesGpu, "test beyond deployment");
            }
        }
        List<String> skipped = results.stream()
                .filter(DcgmResult::skipped)
                .map(DcgmResult::test)
                .distinct()
                .toList();
        if (!skipped.isEmpty()) {
            report(Finding.warning("skipped", "DCGM skipped " + String.join(", ", skipped)));
        }
    }

    /** DCGM skips every real test on a GPU that it does not support, and still reports success. */
    private void require(Predicate<DcgmResult> kind, String what) {
        Set<String> tested = results.stream()
                .filter(result -> kind.test(result) && !result.skipped() && !isSummary(result))
                .map(DcgmResult::device)
                .collect(toSet());
        if (tested.isEmpty()) {
            report(Finding.error("not-measured", "DCGM ran no " + what));
        } else if (!tested.contains("")) {
            results.stream()
                    .map(DcgmResult::device)
                    .filter(device -> device.startsWith("gpu") && !tested.contains(device))
                    .distinct()
                    .forEach(device -> report(Finding.error("not-measured", "DCGM ran no " + what + " on this GPU")
                            .labelled(Map.of(Measurement.DEVICE, device))));
        }
    }

    /** DCGM 4 gives a status for the whole test beside those for each GPU. */
    private boolean isSummary(DcgmResult result) {
        return result.device().isEmpty()
                && results.stream()
                        .anyMatch(other -> other.test().equals(result.test())
                                && !other.device().isEmpty());
    }

    private void judge(Collection<DcgmResult> test) {
        boolean named = test.stream()
                .anyMatch(
                        result -> !result.device().isEmpty() && result.status().equals("fail"));
        for (DcgmResult result : test) {
            boolean repeats = isSummary(result) && (result.passed() || named);
            if (result.passed()
                    && !(result.warning().isEmpty() && result.status().equals("pass"))) {
                report(Finding.warning("tool-warning", result.test() + " warns: " + result.warning())
                        .labelled(result.labels())
                        .shownBy(result.line()));
            }
            if (result.skipped() || repeats) {
                continue;
            }
            if (result.passed() || result.status().equals("fail")) {
                judgeOne(result, result.warning().isEmpty() ? sharedWarning(test) : result.warning());
            } else {
                report(Finding.error("unreadable", result.test() + " has the unknown status '" + result.status() + "'")
                        .shownBy(result.line()));
            }
        }
    }

    /** DCGM 4 gives a cause that is no single GPU's only in the test's summary. */
    private static String sharedWarning(Collection<DcgmResult> test) {
        return test.stream()
                .filter(result -> result.device().isEmpty())
                .map(DcgmResult::warning)
                .findFirst()
                .orElse("");
    }

    private void judgeOne(DcgmResult result, String warning) {
        String failure = result.test() + " failed" + (warning.isEmpty() ? "" : ": " + String.join(" ", words(warning)));
        if (!result.passed() && DcgmSetUp.explains(result.test(), warning)) {
            obstacle(Finding.error("set-up", failure).labelled(result.labels()).shownBy(result.line()));
        } else {
            verdict(PASSED, result.passed(), result.labels(), failure, result.line());
            figures(result);
        }
    }

    private void figures(DcgmResult result) {
        BANDWIDTH.matcher(result.info()).results().forEach(found -> {
            Map<String, String> labels = new LinkedHashMap<>(result.labels());
            labels.put("direction", Ascii.toLowerCase(found.group(1)).replace(' ', '-'));
            measure(PCIE, number(found.group(2)), labels, result.line());
        });
        SPEED.matcher(result.info())
                .results()
                .forEach(found -> measure(GFLOPS, number(found.group(1)), result.labels(), result.line()));
        WATTS.matcher(result.info())
                .results()
                .forEach(found -> measure(POWER, number(found.group(1)), result.labels(), result.line()));
    }
}
