package dev.cvs.rccl.internal.read;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.cvs.Numbers;
import dev.cvs.jobs.internal.failure.FailureSigns;
import dev.cvs.log.LinePrefix;
import dev.cvs.log.LogLine;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import dev.cvs.rccl.internal.config.SizeSweep;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the text that rccl-tests and nccl-tests print, with whatever a launcher or NCCL_DEBUG has mixed in. */
final class TableReader {
    private static final Splitter WORDS = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();
    private static final Pattern STARTING = Pattern.compile("Collective test starting: (\\S+)");
    private static final Pattern PARAMETERS = Pattern.compile(
            "nThread:? .*minBytes:? (\\d{1,18}) maxBytes:? (\\d{1,18}) step: (\\d{1,18})\\((factor|bytes)\\)(?:.*validation: (\\d+))?.*");
    private static final Pattern RANK = Pattern.compile("Rank +(\\d{1,9}) .*Pid +\\d+ on +(\\S+) device.*");
    private static final Pattern REDUCED = Pattern.compile("Reducing maxBytes to (\\d{1,18}).*");
    private static final Pattern FOOTER = Pattern.compile("Out of bounds values *: *(\\d+) (OK|FAILED).*");
    private static final Pattern AVERAGE = Pattern.compile("Avg bus bandwidth *: *(\\S+)( FAILED)?.*");
    private static final Pattern PLACEMENT = Pattern.compile("out-of-place|in-place");
    private static final Pattern DEBUG =
            Pattern.compile(":\\d++:\\d++ \\[\\d++] (?:\\S+ )?NCCL (?:INFO|WARN|TRACE|CALL)");
    private static final Pattern TIMESTAMP = Pattern.compile("\\[[\\d :.-]+] $");

    /** The benchmark's own lines are far shorter, and the patterns for them are slow on long ones. */
    private static final int MAX_LINE_LENGTH = 4000;

    private final OutputQuota quota = new OutputQuota();
    private final List<BenchmarkRun> runs = new ArrayList<>();
    private final Set<String> hosts = new HashSet<>();
    private BenchmarkRun run = new BenchmarkRun();
    private boolean prefixed;
    private List<String> placements = List.of();
    private @Nullable Columns columns;
    /** A row that debug output has broken into pieces, and the line where it began. */
    private final List<String> pieces = new ArrayList<>();

    private @Nullable LogLine firstPiece;

    TableReader() {
        runs.add(run);
    }

    void accept(String source, LogLine line) {
        String text = line.text();
        if (text.isBlank() || run.excess != null) {
            return;
        }
        int hash = text.indexOf('#');
        if (hash < 0
                || text.length() > MAX_LINE_LENGTH
                || !comment(text.substring(0, hash), text.substring(hash + 1).strip(), line)) {
            run.signs.accept(source, line, FailureSigns.UNTIMED);
            run.transport.accept(line);
            if (columns != null) {
                row(columns, Ascii.truncate(prefixed ? LinePrefix.strip(text) : text, MAX_LINE_LENGTH, ""), line);
            }
        }
        run.last = line;
        run.excess = quota.excess(runs.size(), Math.max(hosts.size(), run.ranks));
    }

    /** The size of the latest row, for progress. */
    Optional<Long> latestSize() {
        return run.rows.isEmpty()
                ? Optional.empty()
                : Optional.of(run.rows.get(run.rows.size() - 1).size());
    }

    /** At least one run, which is empty if the text was not a benchmark's. */
    List<BenchmarkRun> finish() {
        endRow();
        return runs;
    }

    /** Says whether the line was one of the benchmark's own remarks. */
    private boolean comment(String before, String text, LogLine line) {
        Matcher match = STARTING.matcher(text);
        if (match.lookingAt()) {
            nextRunIf(run.sweep != null || !run.collective.equals(BenchmarkNames.UNKNOWN) || !run.rows.isEmpty());
            run.collective = BenchmarkNames.collective(match.group(1));
        } else if (match.usePattern(PARAMETERS).matches()) {
            nextRunIf(run.sweep != null || !run.rows.isEmpty());
            long step = Long.parseLong(match.group(3));
            boolean factor = match.group(4).equals("factor");
            run.sweep = new SizeSweep(
                    Long.parseLong(match.group(1)),
                    Long.parseLong(match.group(2)),
                    factor ? step : 1,
                    factor ? 0 : step);
            run.validationOff = "0".equals(match.group(5));
            run.validationOn = match.group(5) != null && !run.validationOff;
        } else if (match.usePattern(RANK).matches()) {
            run.ranksListed.add(Integer.parseInt(match.group(1)));
            run.ranks = run.ranksListed.size();
            if (run.ranks == 1) {
                hosts.clear();
            }
            hosts.add(match.group(2));
            run.nodes = hosts.size();
        } else if (match.usePattern(REDUCED).matches()) {
            run.reducedMax = Long.parseLong(match.group(1));
            run.reduction = line;
        } else if (match.usePattern(FOOTER).matches()) {
            endRow();
            columns = null;
            run.footer = line;
            run.outOfBounds |=
                    match.group(2).equals("FAILED") || !match.group(1).equals("0");
        } else if (match.usePattern(AVERAGE).matches()) {
            run.averageBusBw = Numbers.parse(match.group(1)).orElse(Double.NaN);
            run.average = line;
            run.belowOwnMinimum = match.group(2) != null;
        } else if (text.startsWith(Row.OUT_OF_PLACE) || text.startsWith(Row.IN_PLACE)) {
            placements =
                    PLACEMENT.matcher(text).results().map(MatchResult::group).toList();
        } else if (Columns.isHeader(WORDS.splitToList(text))) {
            nextRunIf(run.footer != null);
            columns = new Columns(WORDS.splitToList(text), placements);
            run.columns = columns.titles();
            prefixed = !before.isBlank();
        } else {
            return false;
        }
        return true;
    }

    private void nextRunIf(boolean begun) {
        if (begun) {
            endRow();
            columns = null;
            run = new BenchmarkRun();
            runs.add(run);
        }
    }

    private void row(Columns layout, String text, LogLine line) {
        Matcher debug = DEBUG.matcher(text);
        boolean interrupted = text.contains("NCCL ") && debug.find();
        List<String> words = WORDS.splitToList(interrupted ? beforeHost(text.substring(0, debug.start())) : text);
        if (Columns.beginsRow(words)) {
            endRow();
            firstPiece = line;
        } else if (firstPiece == null
                || words.isEmpty()
                || Numbers.parse(words.get(0)).isEmpty()) {
            return;
        }
        pieces.addAll(words);
        if (layout.isWhole(pieces)) {
            endRow();
        }
    }

    /** Debug output starts with the host's name, glued to the row. Names may start with digits, so known ones are tried first. */
    private String beforeHost(String text) {
        int length = hosts.stream()
                .filter(text::endsWith)
                .mapToInt(String::length)
                .max()
                .orElse(0);
        String rest = length > 0
                ? text.substring(0, text.length() - length)
                : text.replaceFirst("(N/A|sum|prod|max|min|avg|none)?[A-Za-z][\\w.-]*$", "$1");
        return TIMESTAMP.matcher(rest).replaceFirst("");
    }

    private void endRow() {
        if (firstPiece != null && columns != null) {
            LogLine line = firstPiece;
            columns.read(pieces, line)
                    .ifPresentOrElse(rows -> rows.forEach(row -> quota.add(run, row)), () -> run.noteGarbled(line));
        }
        firstPiece = null;
        pieces.clear();
    }
}
