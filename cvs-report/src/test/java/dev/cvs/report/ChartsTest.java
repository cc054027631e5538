package dev.cvs.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import dev.cvs.result.Series;
import dev.cvs.result.Threshold;
import dev.cvs.suite.JobSpec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which charts a job of an unknown type gets, and what is drawn in them. */
class ChartsTest {
    @Test
    void aSweepHasItsSizesInOrderAndLimitsOnlyWhereTheyApply() throws IOException {
        Element chart = only(Runs.job(
                        "bench",
                        (nodes, outcome) -> ImmutableMap.of("1048576", 9, "1024", 1, "65536", 5)
                                .forEach((size, speed) -> outcome.addMeasurements(
                                        Runs.SPEED.measured(speed).labelled(Map.of("size", size)))))
                .addThresholds(
                        Threshold.on("speed").min(10).putWhere("size", "1MiB").build()));

        assertThat(data(chart).get("ticks")).hasToString("[\"1KiB\",\"64KiB\",\"1MiB\"]");
        assertThat(traces(chart))
                .containsExactly(
                        "line speed [[0,1],[1,5],[2,9]]", "limit limit [[2,10,\"min\"]]", "failed failed [[2,9]]");
        assertThat(chart.select("figcaption").text()).isEqualTo("Failed at size 1MiB.");
    }

    @Test
    void aLimitOnARatioIsDrawnAsItsShareOfEachNodesDivisor() throws IOException {
        RunResult run = Runs.of(
                "n[1-3]",
                Runs.job(
                                "bench",
                                (nodes, outcome) -> outcome.addMeasurements(
                                        Runs.SPEED.measured(9).on("n1"),
                                                Runs.COUNT.measured(10).on("n1"),
                                        Runs.SPEED.measured(8).on("n2"),
                                                Runs.COUNT.measured(20).on("n2"),
                                        Runs.SPEED.measured(12).on("n3"),
                                                Runs.COUNT.measured(40).on("n3")))
                        .addThresholds(
                                Threshold.on("speed").min(0.5).ratioTo("count").build()));
        Document page = Runs.page(run);

        assertThat(traces(page.selectFirst("figure")))
                .contains("limit min [[0,5,\"min\"],[1,10,\"min\"],[2,20,\"min\"]]", "failed failed [[1,8],[2,12]]");
        assertThat(page.select(".finding header p").text())
                .isEqualTo("speed/count is 0.3, below the limit of 0.5; the 2 values are 0.3 to 0.4");
    }

    @Test
    void tooManyLinesAreSplitByLabel() {
        List<Element> charts = charts(Runs.job(
                "bench",
                (nodes, outcome) -> Lists.cartesianProduct(
                                List.of("a", "b"), List.of("w", "x", "y", "z"), List.of("1", "2"))
                        .forEach(cell -> outcome.addMeasurements(Runs.SPEED
                                .measured(1)
                                .labelled(ImmutableMap.of(
                                        "kind", cell.get(0), "peer", cell.get(1), "size", cell.get(2)))))));

        assertThat(charts)
                .extracting(chart -> chart.select("h4 small").text())
                .containsExactly("GB/s, higher is better · kind=a", "GB/s, higher is better · kind=b");
    }

    @Test
    void aDistributionMarksWhatFailedAndWhatOnlyStandsOut() throws IOException {
        List<Integer> speeds = List.of(100, 101, 50, 100, 80, 99, 150);
        Element chart = only(Runs.job(
                        "bench",
                        (nodes, outcome) -> nodes.forEach(node -> outcome.addMeasurements(Runs.SPEED
                                .measured(speeds.get(nodes.indexOf(node)))
                                .on(node))))
                .addThresholds(Threshold.on("speed").outlier(new Percent(25)).build()));

        assertThat(traces(chart))
                .containsExactly(
                        "dots speed [[0,100],[1,101],[3,100],[5,99],[6,150]]",
                        "median median 100 [[0,100],[6,100]]",
                        "limit outlier limit 75 [[0,75],[6,75]]",
                        "unusual stands out [[4,80]]",
                        "failed failed [[2,50]]");
        assertThat(chart.select("figcaption").text()).isEqualTo("Marked: n3 (50), n5 (80).");
    }

    @Test
    void valuesThatEachNameAPeerAreStillOneFleet() throws IOException {
        Element chart = only(Runs.job(
                "bench",
                (nodes, outcome) -> nodes.forEach(node -> outcome.addMeasurements(
                        Runs.SPEED.measured(nodes.indexOf(node)).on(node).labelled(Map.of("peer", "of-" + node))))));

        assertThat(data(chart).get("ticks")).hasSize(7);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void latencyIsPlottedAgainstThroughputForEachKindOfLoad(boolean perNode) throws IOException {
        List<Element> charts = charts(Runs.job("serve", (nodes, outcome) -> {
            for (String load : List.of("concurrency", "request_rate")) {
                ImmutableMap.of("inf", 3, "16", 2, "4", 1)
                        .forEach((step, level) -> Stream.of(
                                        Runs.SPEED.measured(100 * level), Runs.DELAY.measured(level))
                                .map(value -> value.labelled(Map.of(load, step)))
                                .forEach(value -> outcome.addAllMeasurements(
                                        perNode ? Lists.transform(nodes, value::on) : List.of(value))));
            }
        }));

        for (Element chart : charts.subList(0, 2)) {
            assertThat(chart.select("h4").text()).startsWith("delay against speed");
            assertThat(data(chart).at("/traces/0/points"))
                    .extracting(point -> point.get(0) + "," + point.get(1))
                    .containsExactly("100,1", "200,2", "300,3");
        }
        assertThat(charts).hasSize(6);
    }

    @Test
    void theCellsOfAMatrixShareTheirCharts() throws IOException {
        List<Element> charts = charts(cell(1), cell(2));

        assertThat(charts)
                .extracting(chart -> chart.selectFirst("h4").ownText())
                .containsExactly("loss against step", "speed against batch");
        assertThat(traces(charts.get(0))).containsExactly("line batch=1 [[1,9],[2,1]]", "line batch=2 [[1,9],[2,2]]");
    }

    @Test
    void nothingIsDrawnOfAConstantOrOfWhatIsNotFinite() {
        RunResult run = Runs.measuring(
                Runs.COUNT.measured(8).on("n1"), Runs.COUNT.measured(8).on("n2"),
                Runs.SPEED.measured(Double.NaN).on("n1"),
                        Runs.SPEED.measured(Double.POSITIVE_INFINITY).on("n2"));

        assertThat(Runs.page(run).select("figure")).isEmpty();
        assertThat(Runs.page(run).select(".figures tbody tr").eachText())
                .containsExactly("speed NaN GB/s 2 ✕ 2 failed", "count 8 2");
    }

    private static JobSpec.Builder cell(int batch) {
        return Runs.job(
                        "train",
                        (nodes, outcome) -> outcome.addMeasurements(Runs.SPEED.measured(batch))
                                .addSeries(new Series(
                                        "loss", "", "step", List.of(1.0, 2.0), List.of(9.0, (double) batch))))
                .putLabels("batch", Integer.toString(batch));
    }

    private static List<Element> charts(JobSpec.Builder... jobs) {
        return Runs.page(Runs.of("n[1-7]", jobs)).select("figure");
    }

    private static Element only(JobSpec.Builder job) {
        return Iterables.getOnlyElement(charts(job));
    }

    private static JsonNode data(Element chart) throws IOException {
        return new ObjectMapper().readTree(chart.select(".chart").attr("data-chart"));
    }

    private static List<String> traces(Element chart) throws IOException {
        return Streams.stream(data(chart).get("traces"))
                .map(trace ->
                        trace.get("style").asText() + " " + trace.get("name").asText() + " " + trace.get("points"))
                .toList();
    }
}
