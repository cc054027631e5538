package dev.cvs.burnin.internal.transferbench;

import com.google.common.collect.ImmutableMap;
import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads TransferBench's healthcheck preset: a verdict for each test, and after a failure the GPUs that missed the limit. */
final class TransferBenchHealth {
    static final Metric PASSED = Metric.higher("passed", "", "test", Measurement.DEVICE, "peer");

    private static final Pattern TEST = Pattern.compile("Testing ([^.]+?)[ .]*+(?:(PASS|FAIL)\\b.*)?");
    private static final Pattern VERDICT = Pattern.compile("[ .]*+(PASS|FAIL)\\b.*");
    private static final Pattern MISS = Pattern.compile("GPU 0*(\\d+)(?: to GPU 0*(\\d+))?:.*Criteria.*");
    private static final Pattern WORK = Pattern.compile("(?:^|\\s)\\.|\\.(?:PASS|FAIL|$)|Measured .* Limit");
    private static final int MAX_LINE_LENGTH = 300;

    private final ToolReader reader;
    private String test = "";
    private boolean awaitsVerdict;
    private boolean sawLastTest;
    private boolean sawWork;

    /** A failure for which no GPU has been named yet. */
    private @Nullable LogLine failure;

    TransferBenchHealth(ToolReader reader) {
        this.reader = reader;
    }

    /** Whether the line was one of this preset's. */
    boolean read(String text, LogLine line) {
        if (text.length() > MAX_LINE_LENGTH) {
            return false;
        }
        Matcher started = TEST.matcher(text);
        Matcher verdict = VERDICT.matcher(text);
        Matcher miss = MISS.matcher(text);
        sawWork = WORK.matcher(text).find() || (sawWork && !started.matches());
        if (started.matches()) {
            settle();
            test = started.group(1);
            sawLastTest |= test.contains("all-to-all");
            awaitsVerdict = true;
            Optional.ofNullable(started.group(2)).ifPresent(word -> verdict(word, line));
        } else if (awaitsVerdict && verdict.matches()) {
            verdict(verdict.group(1), line);
        } else if (miss.matches()) {
            Map<String, String> labels =
                    new LinkedHashMap<>(ImmutableMap.of("test", test, Measurement.DEVICE, "gpu" + miss.group(1)));
            Optional.ofNullable(miss.group(2)).ifPresent(peer -> labels.put("peer", "gpu" + peer));
            reader.verdict(PASSED, false, labels, test + " failed: " + String.join(" ", ToolReader.words(text)), line);
            failure = null;
        } else {
            return false;
        }
        return true;
    }

    /** If an error has stopped the run, that is why verdicts are missing. */
    void conclude(boolean stopped) {
        awaitsVerdict &= !stopped;
        settle();
        if (!test.isEmpty() && !sawLastTest && !stopped) {
            reader.incomplete("the output ends before the all-to-all test of healthcheck");
        }
    }

    private void verdict(String word, LogLine line) {
        awaitsVerdict = false;
        if (word.equals("PASS") && test.contains("all-to-all") && !sawWork) {
            // If its transfers fail, even with wrong data, this test hides the error. Only its dots or figures are
            // missing.
            reader.report(Finding.error(
                            ToolReader.NOT_MEASURED,
                            test + " says PASS although its transfers did not succeed; the preset a2a shows why")
                    .labelled(Map.of("test", test))
                    .shownBy(line));
        } else if (word.equals("PASS")) {
            reader.measure(PASSED, 1, Map.of("test", test), line);
        } else {
            failure = line;
        }
    }

    private void settle() {
        if (failure != null) {
            reader.verdict(PASSED, false, Map.of("test", test), test + " failed", failure);
            failure = null;
        }
        if (awaitsVerdict) {
            reader.incomplete(test + " has no verdict");
        }
    }
}
