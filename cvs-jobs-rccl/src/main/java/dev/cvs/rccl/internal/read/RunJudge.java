package dev.cvs.rccl.internal.read;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.cvs.ByteSize;
import dev.cvs.jobs.internal.failure.BlameRule;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import dev.cvs.rccl.internal.config.SizeSweep;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Says what is wrong with one run. Only {@link BlameRule} names a node: the rank that reports an error may be a victim. */
final class RunJudge {
    private static final int SIZES_LISTED = 5;

    private final BenchmarkRun run;
    private final ExpectedRun expected;
    private final List<Finding> findings = new ArrayList<>();

    private RunJudge(BenchmarkRun run, ExpectedRun expected) {
        this.run = run;
        this.expected = expected;
    }

    static List<Finding> judge(BenchmarkRun run, ExpectedRun expected, Map<String, String> labels) {
        RunJudge judge = new RunJudge(run, expected);
        judge.checkData();
        if (judge.checkEnding()) {
            judge.checkValidation();
            judge.checkIdentity();
            judge.checkRanks();
            judge.checkSizes();
        }
        return judge.findings.stream().map(finding -> finding.labelled(labels)).toList();
    }

    /** The limit that the output went past, if it did. */
    static Optional<Finding> excess(BenchmarkRun run) {
        return Optional.ofNullable(run.excess)
                .map(limit -> Finding.error("too-large", "the output has more than " + limit)
                        .shownBy(run.last));
    }

    private void checkData() {
        List<Row> wrong = run.rows.stream().filter(Row::isWrong).toList();
        if (!wrong.isEmpty()) {
            Row first = wrong.get(0);
            findings.add(Finding.fail(
                            "wrong-values",
                            "the data came back wrong in " + wrong.size() + " of " + run.rows.size()
                                    + " results, first at " + new ByteSize(first.size()))
                    .labelled(RcclMetrics.labelsOf(first, Map.of(), false))
                    .shownBy(first.line()));
        } else if (run.outOfBounds) {
            findings.add(Finding.fail("wrong-values", "the benchmark found values out of bounds")
                    .shownBy(run.footer));
        } else if (!expected.validation()
                && !run.rows.isEmpty()
                && (run.validationOff || run.rows.stream().noneMatch(Row::checked))) {
            findings.add(Finding.warning("unvalidated", "validation was off, so the data was not checked")
                    .shownBy(run.rows.get(0).line()));
        }
        if (run.belowOwnMinimum) {
            findings.add(Finding.fail("threshold", "the benchmark reports a bandwidth below its own minimum")
                    .shownBy(run.average));
        }
        run.rows.stream()
                .filter(row -> row.time() < 0 || row.algBw() < 0 || row.busBw() < 0)
                .findFirst()
                .ifPresent(row -> findings.add(Finding.error("unreadable", "a time or bandwidth is negative")
                        .shownBy(row.line())));
    }

    /** Says whether the run reached its end. If it did not, what else is missing is no news. */
    private boolean checkEnding() {
        if (run.excess != null) {
            excess(run).ifPresent(findings::add);
            return false;
        }
        if (run.failure().isPresent()) {
            findings.addAll(BlameRule.inSharedLog(run.signs, run.failure().get()));
            return false;
        }
        if (!run.fromJson && run.footer == null && (run.sweep != null || !run.rows.isEmpty())) {
            findings.add(Finding.fail("incomplete", "the output stops before the benchmark's closing line")
                    .shownBy(run.last));
            return false;
        }
        if (run.garbled != null) {
            findings.add(Finding.error("unreadable", "a result is cut off or cannot be read")
                    .shownBy(run.garbled));
            return false;
        }
        if (run.rows.isEmpty()) {
            findings.add(Finding.error("no-results", "the output holds no result of rccl-tests or nccl-tests")
                    .shownBy(run.last));
            return false;
        }
        return true;
    }

    private void checkValidation() {
        String collective = expected.collective().orElse(run.collective);
        boolean none = run.validationOff || run.rows.stream().noneMatch(Row::checked);
        run.rows.stream()
                .filter(row -> expected.validation())
                .filter(row -> none || (!row.checked() && Row.isValidated(collective, row.placement())))
                .findFirst()
                .ifPresent(row -> findings.add(Finding.error(
                                "unvalidated",
                                "validate is on, but the benchmark did not check the " + row.placement() + " data at "
                                        + new ByteSize(row.size()))
                        .shownBy(row.line())));
    }

    private void checkIdentity() {
        expected.collective()
                .filter(wanted -> !run.collective.equals(BenchmarkNames.UNKNOWN) && !run.collective.equals(wanted))
                .ifPresent(wanted -> findings.add(
                        Finding.fail("other-run", "the output is that of " + run.collective + ", not " + wanted)));
        expected.type()
                .ifPresent(wanted -> run.rows.stream()
                        .filter(row -> !row.type().equals(wanted))
                        .findFirst()
                        .ifPresent(row -> findings.add(
                                Finding.fail("other-run", "the data type is " + row.type() + ", not " + wanted)
                                        .shownBy(row.line()))));
    }

    private void checkRanks() {
        if (expected.ranks().isPresent() && run.ranks != expected.ranks().getAsInt()) {
            findings.add(Finding.fail(
                    "ranks",
                    run.ranks + " ranks took part, but " + expected.ranks().getAsInt() + " were asked for"));
        } else if (isAlone()) {
            findings.add(Finding.error("too-few-ranks", "only one rank took part, so no data went anywhere")
                    .shownBy(run.rows.get(0).line()));
        } else if (run.ranksListed.stream().anyMatch(rank -> rank >= run.ranks)) {
            findings.add(
                    Finding.warning("ranks", "the list of ranks has gaps, so more than " + run.ranks + " took part"));
        }
    }

    /** JSON does not count threads, but one rank's bus bandwidth is always 0 or its algorithm bandwidth. */
    private boolean isAlone() {
        return run.fromJson
                ? run.ranks == 1 && run.rows.stream().allMatch(row -> row.busBw() == 0 || row.busBw() == row.algBw())
                : run.ranksListed.equals(Set.of(0));
    }

    private void checkSizes() {
        Map<List<String>, List<Long>> series = run.rows.stream()
                .collect(groupingBy(
                        row -> List.of(row.type(), row.op(), row.placement()),
                        LinkedHashMap::new,
                        mapping(Row::size, toList())));
        SizeSweep sweep = expected.sweep().orElse(run.sweep);
        if (sweep == null) {
            checkSeriesAgree(series);
            return;
        }
        int ranks = run.ranksListed.stream().mapToInt(rank -> rank + 1).max().orElse(run.ranks);
        SortedSet<Long> missing = new TreeSet<>();
        series.values().forEach(sizes -> missing.addAll(sweep.missing(sizes, ranks)));
        if (missing.isEmpty()) {
            return;
        }
        String message = missing.size() + " of " + sweep.sizes().size() + " sizes were not measured: "
                + missing.stream()
                        .limit(SIZES_LISTED)
                        .map(size -> new ByteSize(size).toString())
                        .collect(joining(", "))
                + (missing.size() > SIZES_LISTED ? ", ..." : "")
                + (run.reduction == null ? "" : "; max_size is more than the GPUs' memory allows");
        boolean excused = expected.sweep().isEmpty() && isExcused(sweep, missing);
        Verdict unexcused = missing.first() > run.reducedMax ? Verdict.ERROR : Verdict.FAIL;
        findings.add(Finding.of(excused ? Verdict.PASS : unexcused, "sizes", message)
                .shownBy(run.reduction != null ? run.reduction : run.footer));
    }

    /** With nothing to say what was asked for, all series must reach the same size, and the placements have as many. */
    private void checkSeriesAgree(Map<List<String>, List<Long>> series) {
        long ends = series.values().stream().map(Collections::max).distinct().count();
        long kinds = series.keySet().stream()
                .map(key -> key.subList(0, 2))
                .distinct()
                .count();
        long placements = run.rows.stream().map(Row::placement).distinct().count();
        if (ends > 1 || series.size() != kinds * placements) {
            findings.add(Finding.fail("sizes", "some data types or placements stop at a smaller size than others")
                    .shownBy(run.last));
        } else if (run.fromJson) {
            findings.add(Finding.warning(
                    "sizes", "JSON does not show whether the run reached its end; set max_size to check that"));
        }
    }

    /** Of a saved log nothing was asked. It may lack the sizes that it says it dropped, and the small ones, which people trim. */
    private boolean isExcused(SizeSweep sweep, SortedSet<Long> missing) {
        List<Long> unexplained =
                missing.stream().filter(size -> size <= run.reducedMax).toList();
        List<Long> possible =
                sweep.sizes().stream().filter(size -> size <= run.reducedMax).toList();
        return unexplained.size() < possible.size() && unexplained.equals(possible.subList(0, unexplained.size()));
    }
}
