package dev.cvs.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
    private static final Percent TOLERANCE = new Percent(5);

    @ParameterizedTest
    @CsvSource(textBlock = """
            speed, 100, 94,       REGRESSED, ✕ 94%
            speed, 1,   0.95,     UNCHANGED, 95%
            speed, 100, 106,      IMPROVED,  ✓ 106%
            delay, 100, 106,      REGRESSED, ✕ 106%
            delay, 100, 50,       IMPROVED,  ✓ 50%
            delay, -10, -20,      IMPROVED,  ✓ better
            count, 8,   7,        REGRESSED, ✕ 88%
            count, 8,   9,        REGRESSED, ✕ 113%
            delay, 0,   3,        REGRESSED, ✕ worse
            speed, 0,   3,        IMPROVED,  ✓ better
            delay, 0,   0,        UNCHANGED, same
            speed, 100, NaN,      REGRESSED, ✕ worse
            speed, 100, Infinity, REGRESSED, ✕ worse
            speed, NaN, 100,      UNKNOWN,   unknown
            """)
    void knowsWhichDirectionIsBetter(String name, double before, double after, Change.Kind kind, String cell) {
        Metric metric = Stream.of(Runs.SPEED, Runs.DELAY, Runs.COUNT)
                .filter(known -> known.name().equals(name))
                .findFirst()
                .orElseThrow();
        Comparison comparison = Comparison.of(
                Runs.measuring(metric.measured(before)), Runs.measuring(metric.measured(after)), TOLERANCE);

        assertThat(comparison.changes()).extracting(Change::kind).containsExactly(kind);
        assertThat(comparison.verdict() == Verdict.FAIL).isEqualTo(kind == Change.Kind.REGRESSED);
        assertThat(Jsoup.parse(comparison.toHtml()).select(".heat td[title]").text())
                .isEqualTo(cell);
    }

    @Test
    void matchesByNodeAndLabelsAndShowsAMissingReferenceAsUnknown() {
        Comparison comparison = Comparison.of(
                Runs.measuring(sized("n1", 1024, 10), sized("n1", 2048, 20), sized("n2", 1024, 30)),
                Runs.measuring(sized("n2", 1024, 15), sized("n1", 4096, 40), sized("n1", 1024, 10)),
                TOLERANCE);
        Document page = Jsoup.parse(comparison.toHtml());

        assertThat(page.select(".heat tr").eachText())
                .containsExactly("1KiB 2KiB 4KiB", "n1 100% ✕ gone unknown", "n2 ✕ 50%");
        assertThat(page.select("h1").text()).isEqualTo("speed fell 50% on n2, 1 measurement gone");
    }

    @Test
    void aValueThatIsGoneFailsAndANewOneDoesNot() {
        RunResult one = Runs.measuring(Runs.SPEED.measured(1));
        RunResult two = Runs.measuring(Runs.SPEED.measured(1), Runs.DELAY.measured(1));

        assertThat(Comparison.of(two, one, TOLERANCE).verdict()).isEqualTo(Verdict.FAIL);
        assertThat(Comparison.of(one, two, TOLERANCE).verdict()).isEqualTo(Verdict.PASS);
    }

    @Test
    void comparingNothingOrHalfARunIsNoPass() {
        RunResult run = Runs.measuring(Runs.SPEED.measured(1));

        assertThat(Comparison.of(Runs.measuring(), run, TOLERANCE).verdict()).isEqualTo(Verdict.ERROR);
        assertThat(Comparison.of(
                                run,
                                RunResult.builder().from(run).complete(false).build(),
                                TOLERANCE)
                        .verdict())
                .isEqualTo(Verdict.ERROR);
    }

    @Test
    void aJobThatNoLongerPassesFailsThoughNoValueMoved() {
        RunResult broken = Runs.of(
                "n[1-2]",
                Runs.job(
                        "bench",
                        (nodes, outcome) -> outcome.addMeasurements(Runs.SPEED.measured(1))
                                .addFindings(Finding.fail("xid", "a GPU fell off the bus"))));
        Comparison comparison = Comparison.of(Runs.measuring(Runs.SPEED.measured(1)), broken, TOLERANCE);

        assertThat(comparison.jobsThatNoLongerPass()).containsExactly("bench");
        assertThat(comparison.verdict()).isEqualTo(Verdict.FAIL);
    }

    @Test
    void aFurtherBadNodeFailsThoughTheJobHadFailedBefore() {
        Function<List<String>, RunResult> failing = bad -> Runs.of("n[1-3]", Runs.job("bench", (nodes, outcome) -> {
            outcome.addMeasurements(Runs.SPEED.measured(1));
            bad.forEach(node -> outcome.addFindings(
                    Finding.fail("xid", "a GPU fell off the bus").on(node)));
        }));
        RunResult before = failing.apply(List.of("n1"));
        Comparison worse = Comparison.of(before, failing.apply(List.of("n1", "n3")), TOLERANCE);

        assertThat(worse.nodesThatNoLongerPass()).containsExactly("n3");
        assertThat(worse.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(worse.headline()).isEqualTo("1 node no longer passing");
        assertThat(Comparison.of(before, before, TOLERANCE).verdict()).isEqualTo(Verdict.PASS);
    }

    @Test
    void aGoodNodeThatFailsANewJobFails() {
        RunResult longer = Runs.of(
                "n[1-2]",
                Runs.job("bench", (nodes, outcome) -> outcome.addMeasurements(Runs.SPEED.measured(1))),
                Runs.job(
                        "new",
                        (nodes, outcome) ->
                                outcome.addFindings(Finding.fail("xid", "gone").on("n2"))));

        assertThat(Comparison.of(Runs.measuring(Runs.SPEED.measured(1)), longer, TOLERANCE)
                        .nodesThatNoLongerPass())
                .containsExactly("n2");
    }

    @Test
    void ofRepeatedValuesTheWorstCounts() {
        Measurement good = Runs.SPEED.measured(10);

        assertThat(Comparison.of(
                                Runs.measuring(good, good, good),
                                Runs.measuring(good, Runs.SPEED.measured(5), good),
                                TOLERANCE)
                        .changes())
                .singleElement()
                .extracting(Change::relative)
                .isEqualTo(OptionalDouble.of(-0.5));
    }

    @Test
    void valuesInDifferentUnitsAreNotCompared() {
        RunResult inSeconds = Runs.measuring(Metric.lower("delay", "s").measured(2));

        assertThat(Comparison.of(Runs.measuring(Runs.DELAY.measured(5)), inSeconds, TOLERANCE)
                        .changes())
                .extracting(Change::kind)
                .containsExactly(Change.Kind.DISAPPEARED, Change.Kind.UNKNOWN);
    }

    @Test
    void matrixCellsMatchWhateverTheOrderOfTheirAxes() {
        Function<Map<String, String>, RunResult> cell = labels -> Runs.of(
                "n1",
                Runs.job("bench", (nodes, outcome) -> outcome.addMeasurements(Runs.SPEED.measured(1)))
                        .labels(labels));

        assertThat(Comparison.of(
                                cell.apply(ImmutableMap.of("a", "1", "b", "2")),
                                cell.apply(ImmutableMap.of("b", "2", "a", "1")),
                                TOLERANCE)
                        .verdict())
                .isEqualTo(Verdict.PASS);
    }

    @Test
    void aLargeHeatmapKeepsTheRowsThatChanged() {
        IntFunction<RunResult> run = slow -> Runs.of(
                "n[1-300]",
                Runs.job(
                        "bench",
                        (nodes, outcome) -> nodes.forEach(node -> outcome.addMeasurements(Runs.SPEED
                                        .measured(node.equals("n" + slow) ? 5 : 10)
                                        .on(node))
                                .putFacts("driver", "v" + slow))));
        Document page = Jsoup.parse(
                Comparison.of(run.apply(0), run.apply(299), TOLERANCE).toHtml());

        assertThat(page.select("article > .scroll .heat tbody tr").eachText())
                .hasSize(6)
                .first()
                .isEqualTo("speed · n299 10 GB/s 5 GB/s ✕ 50%");
        assertThat(page.text()).contains("250 further rows", "44 more rows left out", "bench: driver v0 v299");
    }

    @Test
    void aLongSweepIsWrappedAndLosesNoCell() {
        RunResult run = Runs.measuring(IntStream.range(0, 31)
                .mapToObj(power -> sized("n1", 1 << power, 1))
                .toArray(Measurement[]::new));

        assertThat(Jsoup.parse(Comparison.of(run, run, TOLERANCE).toHtml()).select(".heat"))
                .extracting(table -> table.select("td").size())
                .containsExactly(11, 11, 9);
    }

    @Test
    void twoSavedLogsMatchWhateverTheirNames() {
        RunResult run = Runs.measuring(Runs.SPEED.measured(1));
        Function<String, RunResult> saved = file -> RunResult.builder()
                .from(run)
                .suite(Optional.empty())
                .nodes(Map.of())
                .jobs(List.of(
                        JobResult.builder().from(run.jobs().get(0)).name(file).build()))
                .build();

        assertThat(Comparison.of(saved.apply("old.log"), saved.apply("new.log"), TOLERANCE)
                        .verdict())
                .isEqualTo(Verdict.PASS);
    }

    private static Measurement sized(String node, int size, double value) {
        return Runs.SPEED.measured(value).on(node).labelled(Map.of("size", Integer.toString(size)));
    }
}
