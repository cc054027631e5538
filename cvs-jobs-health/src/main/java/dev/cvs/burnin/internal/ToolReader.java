package dev.cvs.burnin.internal;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.cvs.Numbers;
import dev.cvs.burnin.internal.config.FailPattern;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.jobs.internal.failure.FailureSigns;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the output of one run of a tool. The rules for a run that broke, or showed nothing, are the same for all tools. */
public abstract class ToolReader {
    /** The fact that lists the models of the GPUs, if the tool tells them. */
    public static final String GPU_MODELS = "gpu-device-ids";

    /** The code of output in which no result was found. */
    public static final String NO_RESULTS = "no-results";
    /** The code of output that stops early. */
    public static final String INCOMPLETE = "incomplete";
    /** The code of a run that the job's keys or the node's software kept from its work. */
    public static final String SET_UP = "set-up";
    /** The code of a GPU or a link that was left out. */
    public static final String NOT_MEASURED = "not-measured";

    /** The status with which {@code timeout} reports that it ended the tool. */
    private static final int TIMED_OUT = 124;

    private static final int MAX_FINDINGS = 200;
    private static final int MAX_QUOTE_LENGTH = 300;
    /** The tools' own ways to say that they give up. */
    private static final Pattern GIVING_UP = Pattern.compile("Traceback \\(|\\bFATAL\\b|\\bABORT");

    private static final Splitter WORDS = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();

    private final List<Measurement> measurements = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private final Map<String, String> facts = new LinkedHashMap<>();
    private final List<FailPattern> unmatched = new ArrayList<>();
    private final List<Finding> matched = new ArrayList<>();
    private final FailureSigns signs = new FailureSigns();
    private @Nullable LogLine complaint;
    private @Nullable LogLine last;
    private boolean obstructed;
    private OptionalInt exitCode = OptionalInt.empty();

    /** Takes the next line that is not blank, with its text stripped. */
    protected abstract void read(String text, LogLine line);

    /** Adds whatever can only be said at the end. */
    protected abstract void conclude();

    final ToolReader failingOn(List<FailPattern> patterns) {
        unmatched.addAll(patterns);
        return this;
    }

    /** Takes the next line. */
    public final void accept(LogLine line) {
        String text = line.text().replace('\u00a0', ' ').strip();
        if (text.isEmpty()) {
            return;
        }
        last = line;
        unmatched.removeIf(pattern -> pattern.judge(line).map(matched::add).orElse(false));
        signs.accept(line, FailureSigns.UNTIMED);
        if (GIVING_UP.matcher(text).find()) {
            complain(line);
        }
        read(text, line);
    }

    /** Call it once. The exit code is known only for a run of our own. */
    public final Outcome finish(OptionalInt exitCode) {
        this.exitCode = exitCode;
        conclude();
        // A crash before any result may be the tool's own, and is then only the reason why there is none.
        signs.cause().ifPresent(failure -> {
            boolean news = !obstructed && findings.stream().noneMatch(finding -> finding.verdict() == Verdict.FAIL);
            if (failure.cause().isHardware()
                    || (news && (failure.cause() == FailureCause.GPU_ERROR || !measurements.isEmpty()))) {
                findings.add(0, failure.finding());
            } else if (news) {
                failure.line().ifPresent(this::complain);
            }
        });
        int code = exitCode.orElse(0);
        boolean explained = obstructed || findings.stream().anyMatch(finding -> finding.verdict() == Verdict.FAIL);
        List<Finding> all = new ArrayList<>();
        if (code == TIMED_OUT) {
            all.add(Finding.fail("hung", "the tool did not finish in time").shownBy(last));
        } else if (measurements.isEmpty() && !explained) {
            return Outcome.builder()
                    .addFindings(whyNoResult().orElseGet(() -> noResult(code)))
                    .facts(facts)
                    .build();
        } else if (complaint != null) {
            all.add(Finding.fail("tool-error", quote(complaint)).shownBy(complaint));
        } else if (code != 0 && !explained) {
            all.add(Finding.fail("exit-code", "the tool exited with " + code).shownBy(last));
        }
        all.addAll(findings);
        all.addAll(matched);
        return Outcome.builder()
                .measurements(measurements)
                .findings(all)
                .facts(facts)
                .build();
    }

    /** A better account than the tool's last words of why it gave no result. */
    protected Optional<Finding> whyNoResult() {
        return Optional.empty();
    }

    private Finding noResult(int code) {
        LogLine shown = complaint == null ? last : complaint;
        String cause = findings.stream()
                .filter(finding -> complaint == null && code == 0 && finding.blocks())
                .map(Finding::message)
                .findFirst()
                .orElse(shown == null ? "it is empty" : quote(shown));
        String exit = code == 0 ? "" : "the tool exited with " + code + " and ";
        return Finding.error(NO_RESULTS, exit + "the output holds no result: " + cause)
                .shownBy(shown);
    }

    /** For {@link #conclude}. Saved output has an exit code only if our script wrote it. */
    protected final OptionalInt exitCode() {
        return exitCode;
    }

    /** Notes an error message. Beside results it fails the run; without any, it explains why there are none. */
    public final void complain(LogLine line) {
        if (complaint == null) {
            complaint = line;
        }
    }

    /** Records a fault, a doubt or a warning. */
    public final void report(Finding finding) {
        // However many there are, no lesser finding may crowd out a graver one.
        if (findings.size() < MAX_FINDINGS
                || findings.stream().noneMatch(other -> other.verdict() == finding.verdict())) {
            findings.add(finding);
        }
    }

    /** Reports why the tool could not do its work. Its exit code is then no evidence against the node. */
    public final void obstacle(Finding finding) {
        excuseExitCode();
        report(finding);
    }

    /** Notes that the output explains the exit code, and with nothing against the node. */
    protected final void excuseExitCode() {
        obstructed = true;
    }

    /** For {@link #obstacle}: a mistake in the set-up, with the tool's own words. */
    public static Finding setUp(String cause, LogLine line) {
        return Finding.error(SET_UP, cause + ": " + quote(line)).shownBy(line);
    }

    /** Reports that the output stops before something that was due. */
    public final void incomplete(String what) {
        report(Finding.error(INCOMPLETE, what).shownBy(last));
    }

    /** Records a version. */
    public final void fact(String name, String value) {
        facts.put(name, value);
    }

    /** Records a value, with the line that shows it. */
    public final void measure(Metric metric, double value, Map<String, String> labels, LogLine line) {
        measurements.add(metric.measured(value).labelled(labels).shownBy(line));
    }

    /** A measurement that is a fault if it is zero, whether or not anybody has set a limit. */
    public final void measureRate(Metric metric, double value, Map<String, String> labels, LogLine line) {
        measure(metric, value, labels, line);
        if (value <= 0) {
            report(Finding.fail("no-throughput", metric.name() + " is 0")
                    .labelled(labels)
                    .shownBy(line));
        }
    }

    /** The tool's own verdict, as 1 or 0, with a finding if it is against the node. */
    public final void verdict(Metric metric, boolean passed, Map<String, String> labels, String failure, LogLine line) {
        measure(metric, passed ? 1 : 0, labels, line);
        if (!passed) {
            report(Finding.fail("test-failed", Ascii.truncate(failure, 2 * MAX_QUOTE_LENGTH, "..."))
                    .labelled(labels)
                    .shownBy(line));
        }
    }

    /** The text, split at white space. */
    public static List<String> words(String text) {
        return WORDS.splitToList(text);
    }

    /** The words as numbers; nothing unless all are. */
    public static List<Double> numbers(List<String> words) {
        List<Double> values = words.stream()
                .flatMapToDouble(word -> Numbers.parse(word).stream())
                .boxed()
                .toList();
        return values.size() == words.size() ? values : List.of();
    }

    /** A number that a pattern has found. One that is garbled is NaN, which fails. */
    public static double number(String word) {
        return Numbers.parse(word).orElse(Double.NaN);
    }

    /** As much of a line as fits in a message. */
    public static String quote(LogLine line) {
        return Ascii.truncate(line.text().strip(), MAX_QUOTE_LENGTH, "...");
    }
}
