package dev.cvs.burnin.internal.dcgm;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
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
import java.util.function.Predicate;
import java.util.regex.Matcher;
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
    private static final Pattern ERROR = Pattern.compile("(?i)^(?:Error\\b|Unable to|PARSE ERROR)");
    private static final Pattern BAD_PARAMETER = Pattern.compile("Invalid Parameter String|formatted parameters");

    /** How dcgmi says that the diagnostic left an error, and one for which a GPU should be isolated. */
    private static final ImmutableSet<Integer> FAILURE_CODES = ImmutableSet.of(226, 205);

    /** Before DCGM 4, each check of the node's software is a test of its own. */
    private static final Pattern SET_UP_TEST =
            Pattern.compile("(?i)(?:Deny|Black)list|(?:NVML|CUDA).* Librar(?:y|ies)" + "|Permissions and OS.*");

    private static final Pattern ADVICE_TEST =
            Pattern.compile("(?i)Persistence Mode|Environment(?:al)? Variables|Graphics Processes");

    private final int level;
    private final List<DcgmResult> results = new ArrayList<>();
    private final DcgmJson json = new DcgmJson(this, results);
    private final DcgmTable table = new DcgmTable(this, results);
    private boolean adviceWarns;
    private boolean blocked;

    /** A run is held to this level, or to a higher one whose tests it lists. */
    public DcgmReader(int level) {
        this.level = level;
    }

    @Override
    protected void read(String text, LogLine line) {
        if (!json.read(text, line)
                && !table.read(text, line)
                && (ERROR.matcher(text).find() || BAD_PARAMETER.matcher(text).find())) {
            error(line);
        }
    }

    /** Takes a message about the whole run. */
    void error(LogLine line) {
        Matcher parameter = BAD_PARAMETER.matcher(line.text());
        if (parameter.find()) {
            // DCGM puts much before it.
            obstacle(setUp(
                    "DCGM refuses parameters",
                    new LogLine(line.file(), line.line(), line.text().substring(parameter.start()))));
        } else if (line.text().contains("PARSE ERROR")) {
            obstacle(setUp("dcgmi refuses extra_args or parameters", line));
        } else {
            complain(line);
        }
    }

    @Override
    protected void conclude() {
        json.conclude();
        table.conclude();
        // DCGM prints its warnings as Fail. That it took them for no more shows in its exit code, or else in its
        // output.
        adviceWarns = exitCode().isPresent()
                ? exitCode().getAsInt() == 0
                : results.stream()
                        .anyMatch(result ->
                                result.status().equals("warn") || (result.exercisesGpu() && !result.skipped()));
        // DCGM 4 also exits with a failure for the message of a test that it skipped or passed.
        List<DcgmResult> remarked =
                results.stream().filter(result -> !result.messages().isEmpty()).toList();
        if (FAILURE_CODES.contains(exitCode().orElse(0))
                && !remarked.isEmpty()
                && remarked.stream().allMatch(result -> result.skipped() || all(result, DcgmMessage::isSetUp))) {
            excuseExitCode();
        }
        Multimaps.index(results, DcgmResult::test).asMap().values().forEach(this::judge);
        DcgmCoverage coverage = new DcgmCoverage(results, json.listed());
        if (!results.isEmpty() && !blocked) {
            coverage.unmetLevel(level).forEach(this::report);
        }
        coverage.skips().forEach(this::report);
    }

    private void judge(Collection<DcgmResult> test) {
        List<DcgmResult> own =
                test.stream().filter(result -> !result.sumsUp(test)).toList();
        List<DcgmMessage> claimed =
                own.stream().flatMap(result -> result.messages().stream()).toList();
        // DCGM 4's summary repeats the messages of each GPU, and alone has those that are no single GPU's.
        List<DcgmResult> summaries = test.stream()
                .filter(result -> result.sumsUp(test))
                .map(summary -> summary.with(summary.messages().stream()
                        .filter(message -> !claimed.contains(message))
                        .toList()))
                .toList();
        List<DcgmMessage> shared =
                summaries.stream().flatMap(result -> result.messages().stream()).toList();
        boolean named = own.stream().anyMatch(DcgmResult::failed);
        boolean explained = own.stream()
                .anyMatch(result -> result.failed() && !result.messages().isEmpty());
        // A check of the software marks every GPU for what it found on one, so only those with a message count.
        for (DcgmResult result : own) {
            if (!result.failed() || !result.messages().isEmpty()) {
                result.byNamedDevice().forEach(this::judgeOne);
            } else if (result.exercisesGpu() || !explained || !shared.isEmpty()) {
                judgeOne(result.with(shared));
            }
        }
        for (DcgmResult summary : summaries) {
            if (summary.passed()) {
                warnIfDue(summary, !named);
            } else if (!named) {
                // Its GPUs passed, but may have messages that explain it.
                judgeOne(summary.messages().isEmpty() ? summary.with(claimed) : summary);
            } else if (!summary.messages().isEmpty() && own.stream().noneMatch(DcgmReader::lacksCause)) {
                judgeOne(summary);
            }
        }
    }

    private static boolean lacksCause(DcgmResult result) {
        return result.failed() && result.messages().isEmpty();
    }

    private void judgeOne(DcgmResult result) {
        if (result.passed()) {
            warnIfDue(result, true);
            verdict(PASSED, true, result.labels(), "", result.line());
            figures(result);
        } else if (result.failed()) {
            judgeFailure(result);
        } else if (!result.skipped()) {
            blocked = true;
            report(Finding.error("unreadable", result.test() + " has the unknown status '" + result.status() + "'")
                    .shownBy(result.line()));
        }
    }

    private void judgeFailure(DcgmResult result) {
        boolean advice = ADVICE_TEST.matcher(result.test()).matches() || all(result, DcgmMessage::isAdvice);
        if (advice && adviceWarns) {
            warn(result);
            return;
        }
        blocked = true;
        String failure = result.test() + " failed" + (result.messages().isEmpty() ? "" : ": " + result.warning());
        if (advice || SET_UP_TEST.matcher(result.test()).matches() || all(result, DcgmMessage::isSetUp)) {
            obstacle(Finding.error(SET_UP, failure).labelled(result.labels()).shownBy(result.line()));
        } else {
            verdict(PASSED, false, result.labels(), failure, result.line());
            figures(result);
        }
    }

    private static boolean all(DcgmResult result, Predicate<DcgmMessage> kind) {
        return !result.messages().isEmpty() && result.messages().stream().allMatch(kind);
    }

    private void warnIfDue(DcgmResult result, boolean evenWithoutMessage) {
        if (!result.messages().isEmpty()
                || (evenWithoutMessage && result.status().equals("warn"))) {
            warn(result);
        }
    }

    private void warn(DcgmResult result) {
        report(Finding.warning(
                        "tool-warning",
                        result.test() + " warns" + (result.messages().isEmpty() ? "" : ": " + result.warning()))
                .labelled(result.labels())
                .shownBy(result.line()));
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
