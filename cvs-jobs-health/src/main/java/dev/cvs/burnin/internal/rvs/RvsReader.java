package dev.cvs.burnin.internal.rvs;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.cvs.Numbers;
import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.burnin.internal.transferbench.TransferBenchErrors;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads the log of the ROCm Validation Suite, and the summary table that it has had since 1.3. */
public final class RvsReader extends ToolReader {
    private static final String ACTION = "action";
    private static final Metric PASSED = Metric.higher("passed", "", ACTION, Measurement.DEVICE);
    private static final Metric ACTION_PASSED = Metric.higher("action_passed", "", ACTION, "module");
    static final Metric GFLOPS = Metric.higher("gflops", "GFLOP/s", ACTION, Measurement.DEVICE);
    private static final Metric PCIE = Metric.higher("pcie_bandwidth", "GB/s", ACTION, Measurement.DEVICE, "cpu");
    static final Metric P2P = Metric.higher("p2p_bandwidth", "GB/s", ACTION, Measurement.DEVICE);
    private static final Metric MEMORY =
            Metric.higher("memory_bandwidth", "GB/s", ACTION, Measurement.DEVICE, "kernel");
    static final Metric POWER = Metric.neutral("peak_power", "W", ACTION, Measurement.DEVICE);
    public static final ImmutableList<Metric> METRICS =
            ImmutableList.of(PASSED, ACTION_PASSED, GFLOPS, POWER, PCIE, P2P, MEMORY);

    private static final String BDF = "((?:\\p{XDigit}{4}:)?\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d)";
    private static final Pattern LINE = Pattern.compile(
            "(?:\\[(RESULT|ERROR|INFO|DEBUG|TRACE) *+] *+\\[[ \\d.]++] *+)?(?:\\[(?!GPU::)([^]]++)] *+)?(.*)",
            Pattern.DOTALL);
    private static final Pattern LISTED =
            Pattern.compile(BDF + " - GPU\\[ *+\\d++ - *+(\\d++)](?:.*\\(Device (\\d++)\\))?");
    private static final Pattern HEADING = Pattern.compile("(Action|Module) name *+: *+(.+)");
    private static final Pattern GPU = Pattern.compile(
            "\\[GPU:: *+(?:\\d++ - *+)?(\\d++)(?: - " + BDF + ")?]|^(?:gst|iet|smqt|babel|edp|tst|perf) ++(\\d++) "
                    + "|^p2p-bandwidth *+\\[[^]]*+] ++(\\d++) |^pcie-bandwidth *+\\[[^]]*+] ++(?:\\d++ ++){1,2}(\\d++) ");
    private static final Pattern PEER = Pattern.compile("(\\d++)(?: - " + BDF + "])? ++bidirectional");
    private static final Pattern VERDICT = Pattern.compile("(?i)(?:\\b(?:pass|met) *+: *+|^peqt ++)(true|false)\\b");
    private static final Pattern WRONG_PRODUCT = Pattern.compile("(?:self|accu)-check error");
    private static final Pattern PACKAGES = Pattern.compile("(?:Missing|Version mismatch) packages *+: *+(\\d++)");
    private static final Pattern STARTED = Pattern.compile(
            "Start of GPU ramp|GFLOPS|Power\\(W\\)|Starting the Babel|^(?:gst|iet) +\\d+ +start\\b|bar1_size| distance:.*PCIe");
    private static final Pattern ACHIEVED = Pattern.compile("GFLOPS:? ++(\\S++) ++Target|Gflop: (\\S++)");
    private static final Pattern WATTS = Pattern.compile("Power\\(W\\) ++(\\S++)");
    private static final Pattern TRANSFER =
            Pattern.compile("^(?:a2a-)?(pcie|p2p)-bandwidth(?!.*\\(\\*\\)).* (\\S++) GBps");
    private static final Pattern CPU = Pattern.compile("\\[CPU:: *+(\\d++)]|^pcie-bandwidth *+\\[[^]]*+] ++(\\d++) ");
    private static final Pattern KERNEL =
            Pattern.compile("(?:(\\d++) ++)?(Read|Write|Copy|Mul|Add|Triad|Dot) ++(\\S++)(?: ++\\S++){3}");
    private static final Pattern SUMMARY_ROW = Pattern.compile("\\|([^|]++)\\|([^|]++)\\| *+(\\w++) *+\\|");
    private static final Pattern VERSION = Pattern.compile(
            "\\| *+(RVS|ROCm|amdgpu) version *+\\| *+([^| ]++)|Validation Suite \\(version ([^)]++)\\)");

    /** RVS 1.0 leaves with this status, and without a word, when it reads wrong bits. */
    private static final int BAD_STATE = 255;

    private final Map<String, RvsAction> actions = new LinkedHashMap<>();
    private final Map<String, String> addresses = new HashMap<>();
    private final RvsCoverage coverage = new RvsCoverage();
    private String current = "";
    private String lastGpu = "";
    private double kernelUnit = 1e6;
    private boolean inSummary;
    private boolean summaryHasRows;

    @Override
    protected void read(String text, LogLine line) {
        VERSION.matcher(text)
                .results()
                .forEach(version -> fact(
                        version.group(1) == null ? "rvs" : Ascii.toLowerCase(version.group(1)),
                        version.group(version.group(1) == null ? 3 : 2)));
        if (text.startsWith("|") || text.startsWith("+")) {
            summary(text, line);
            return;
        }
        Matcher parts = LINE.matcher(text);
        checkState(parts.matches());
        String level = Strings.nullToEmpty(parts.group(1));
        String message = parts.group(3).replace('\t', ' ');
        if (level.equals("DEBUG") || level.equals("TRACE") || heading(message)) {
            return;
        }
        RvsAction action = action(parts.group(2) == null ? current : parts.group(2));
        String gpu = gpu(message);
        if (action.memory.read(message, level.equals("INFO"), line)
                || error(action, gpu, message, level.equals("ERROR"), line)) {
            return;
        }
        coverage.read(message, line);
        if (!gpu.isEmpty()
                && STARTED.matcher(message).find()
                && !action.results.containsKey(gpu)
                && !message.startsWith("p2p")) {
            action.await("GPU " + gpu);
            action.gpus.add(gpu);
        }
        // At this level come the figures of a test that is still running.
        if (!level.equals("INFO")) {
            figures(action, gpu, message, line);
        }
        verdicts(action, gpu, message, line);
    }

    /** Whether the line is an error. Those of an action are judged at the end, when their cause is known. */
    private boolean error(RvsAction action, String gpu, String message, boolean tagged, LogLine line) {
        boolean error = tagged || RvsErrors.isError(message);
        Optional<Finding> fault =
                error && message.contains(" error: ") ? TransferBenchErrors.fault(message, line) : Optional.empty();
        Optional<Finding> setUp = RvsErrors.setUp(message, error, line);
        if (fault.isPresent()) {
            report(fault.get().labelled(labels(action, gpu, Map.of())));
        } else if (error && RvsErrors.lacksPeers(message)) {
            // With several GPUs, the links that are missing are reported as such.
            action.obstructed = true;
            report(
                    coverage.listsOneGpu()
                            ? Finding.warning("skipped", action.name + " needs two GPUs")
                            : Finding.error(NOT_MEASURED, action.name + " found no GPU with a peer")
                                    .shownBy(line));
        } else if (setUp.isPresent() && !action.name.isEmpty()) {
            action.obstructed = true;
            obstacle(setUp.get().labelled(labels(action, gpu, Map.of())));
        } else if (message.contains("Action failed to run successfully")) {
            action.summary = Optional.of(new RvsAction.Result(false, "RVS says that it failed", line));
        } else if (message.startsWith("Meta package not installed")) {
            report(Finding.warning("skipped", action.name + " names a meta package that is not installed")
                    .shownBy(line));
        } else if (error) {
            action.errors.putIfAbsent(gpu, line);
        } else {
            return false;
        }
        return true;
    }

    private boolean heading(String message) {
        Matcher heading = HEADING.matcher(message);
        Matcher listing = LISTED.matcher(message);
        if (heading.matches()) {
            if (heading.group(1).equals("Action")) {
                action(current).ended = true;
                current = heading.group(2);
                action(current).ended = false;
                action(current).await("its module");
            } else {
                action(current).module = Ascii.toLowerCase(heading.group(2));
                action(current).arrived("its module");
            }
        } else if (listing.lookingAt()) {
            addresses.put(listing.group(2), listing.group(1));
            coverage.list(listing.group(2), Strings.nullToEmpty(listing.group(3)));
            fact(GPU_MODELS, coverage.models());
        } else if (message.contains("Function") && message.contains("Bytes/sec")) {
            kernelUnit = message.contains("MiBytes") ? 1 << 20 : 1e6;
        } else {
            return false;
        }
        return true;
    }

    private String gpu(String message) {
        Matcher gpu = GPU.matcher(message);
        if (!gpu.find()) {
            return "";
        }
        lastGpu = firstGroup(gpu);
        if (gpu.group(2) != null) {
            addresses.put(lastGpu, gpu.group(2));
        }
        return lastGpu;
    }

    private void figures(RvsAction action, String gpu, String message, LogLine line) {
        ACHIEVED.matcher(message)
                .results()
                .forEach(found ->
                        action.figure(new RvsAction.Figure(GFLOPS, gpu, Map.of()), number(firstGroup(found)), line));
        WATTS.matcher(message)
                .results()
                .forEach(found ->
                        action.figure(new RvsAction.Figure(POWER, gpu, Map.of()), number(found.group(1)), line));
        Matcher transfer = TRANSFER.matcher(message);
        Matcher kernel = KERNEL.matcher(message);
        if (transfer.find()) {
            PEER.matcher(message).results().forEach(peer -> action.gpus.add(peer.group(1)));
            Map<String, String> cpu = CPU.matcher(message)
                    .results()
                    .findFirst()
                    .map(found -> Map.of("cpu", firstGroup(found)))
                    .orElse(Map.of());
            rate(
                    action,
                    new RvsAction.Figure(transfer.group(1).equals("pcie") ? PCIE : P2P, gpu, cpu),
                    number(transfer.group(2)),
                    line);
        } else if (kernel.matches() && Numbers.parse(kernel.group(3)).isPresent()) {
            RvsAction.Figure figure = new RvsAction.Figure(
                    MEMORY,
                    requireNonNullElse(kernel.group(1), lastGpu),
                    Map.of("kernel", Ascii.toLowerCase(kernel.group(2))));
            rate(action, figure, number(kernel.group(3)) * kernelUnit / 1e9, line);
            // Older versions do not say whose table it is, and GPUs that run side by side cannot be told apart.
            if (kernel.group(1) == null) {
                action.arrivedAll();
            }
        } else if (message.contains("(not measured)")) {
            report(Finding.error(INCOMPLETE, action.name + " was too short to measure a link")
                    .shownBy(line));
        }
    }

    /** The bandwidth modules have no target, so a GPU passes by moving data. */
    private static void rate(RvsAction action, RvsAction.Figure figure, double value, LogLine line) {
        action.figure(figure, value, line);
        action.result(
                figure.gpu(),
                new RvsAction.Result(value > 0, figure.metric().name() + " is " + Numbers.format(value), line));
    }

    private static void verdicts(RvsAction action, String gpu, String message, LogLine line) {
        Matcher verdict = VERDICT.matcher(message);
        Matcher packages = PACKAGES.matcher(message);
        if (verdict.find()) {
            action.result(gpu, new RvsAction.Result(Ascii.equalsIgnoreCase(verdict.group(1), "true"), message, line));
        } else if (!gpu.isEmpty() && WRONG_PRODUCT.matcher(message).find()) {
            // RVS only logs these, and then says that the target was met.
            action.result(gpu, new RvsAction.Result(false, "a matrix product was wrong: " + message, line));
        } else if (packages.find()) {
            action.result("", new RvsAction.Result(packages.group(1).matches("0+"), message, line));
        }
    }

    private void summary(String text, LogLine line) {
        Matcher row = SUMMARY_ROW.matcher(text);
        if (text.contains("(RVS) Summary")) {
            action(current).ended = true;
            inSummary = true;
            summaryHasRows = false;
        } else if (row.matches() && !row.group(3).equals("Result")) {
            RvsAction action = action(row.group(1).strip());
            action.module = Ascii.toLowerCase(row.group(2).strip());
            if (action.summary.map(RvsAction.Result::passed).orElse(true)) {
                action.summary = Optional.of(
                        new RvsAction.Result(row.group(3).equals("PASS"), "RVS sums it up as " + row.group(3), line));
            }
            inSummary = true;
            summaryHasRows = true;
        } else if (text.startsWith("+") && summaryHasRows) {
            inSummary = false;
        }
    }

    @Override
    protected void conclude() {
        actions.values().forEach(this::judge);
        if (inSummary) {
            incomplete("the output ends in the middle of the summary");
        }
        coverage.findings(actions.values(), gpu -> addresses.getOrDefault(gpu, gpu))
                .forEach(this::report);
    }

    private void judge(RvsAction action) {
        int code = exitCode().orElse(-1);
        if (!action.obstructed) {
            action.memory.conclude(action.errors.isEmpty() && (action.ended || code == 0 || code == BAD_STATE));
            action.errors.forEach((gpu, line) -> {
                if (gpu.isEmpty()) {
                    complain(line);
                } else {
                    action.result(gpu, new RvsAction.Result(false, quote(line), line));
                }
            });
        }
        Map<String, RvsAction.Reading> watts = action.readings(POWER);
        action.results.forEach((gpu, result) -> {
            Map<String, String> labels = labels(action, gpu, Map.of());
            RvsAction.Reading peak = watts.get(gpu);
            if (!result.passed() && peak != null && peak.value() == 0) {
                obstacle(Finding.error(NOT_MEASURED, action.name + " could not read the GPU's power")
                        .labelled(labels)
                        .shownBy(peak.line()));
            } else {
                verdict(PASSED, result.passed(), labels, action.name + " failed: " + result.text(), result.line());
            }
        });
        action.figures.forEach((figure, reading) -> measure(
                figure.metric(), reading.value(), labels(action, figure.gpu(), figure.labels()), reading.line()));
        action.summary.filter(result -> !action.obstructed).ifPresent(result -> sumUp(action, result));
        action.lacking().ifPresent(this::incomplete);
    }

    private void sumUp(RvsAction action, RvsAction.Result result) {
        Map<String, String> labels = ImmutableMap.of(ACTION, action.name, "module", action.module);
        if (action.results.values().stream().allMatch(RvsAction.Result::passed)) {
            verdict(ACTION_PASSED, result.passed(), labels, action.name + " failed: " + result.text(), result.line());
        } else {
            // The GPU that is at fault has been named already.
            measure(ACTION_PASSED, result.passed() ? 1 : 0, labels, result.line());
        }
    }

    private Map<String, String> labels(RvsAction action, String gpu, Map<String, String> more) {
        Map<String, String> labels = new LinkedHashMap<>(Map.of(ACTION, action.name));
        if (!gpu.isEmpty()) {
            labels.put(Measurement.DEVICE, addresses.getOrDefault(gpu, gpu));
        }
        labels.putAll(more);
        return labels;
    }

    private RvsAction action(String name) {
        return actions.computeIfAbsent(name, RvsAction::new);
    }

    private static String firstGroup(MatchResult match) {
        return IntStream.rangeClosed(1, match.groupCount())
                .mapToObj(match::group)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
    }
}
