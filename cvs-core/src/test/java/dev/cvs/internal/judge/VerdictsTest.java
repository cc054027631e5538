package dev.cvs.internal.judge;

import static dev.cvs.result.Verdict.ERROR;
import static dev.cvs.result.Verdict.FAIL;
import static dev.cvs.result.Verdict.PASS;
import static dev.cvs.result.Verdict.SKIPPED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.cluster.Node;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerdictsTest {
    private static final Metric RATE = Metric.higher("rate", "GB/s", "size", "device");
    private static final Metric DELAY = Metric.lower("delay", "s");
    private static final List<String> NODES = List.of("a", "b", "c");

    @Test
    void boundsAreInclusiveAndAMissNamesItsNodeAndLine() {
        LogLine line = new LogLine("b.log", 3, "took 3.1");
        JobResult result = judge(
                measured(
                        DELAY.measured(2).on("a"),
                        DELAY.measured(3.1).on("b").shownBy(line),
                        DELAY.measured(1).on("c")),
                Threshold.on("delay").min(1).max(2));

        assertVerdicts(result, FAIL, PASS, FAIL, PASS);
        assertThat(result.findings())
                .containsExactly(Finding.fail("threshold", "delay is 3.1 s, above the limit of 2 s")
                        .withValue(3.1, 2)
                        .about(DELAY)
                        .on("b")
                        .shownBy(line));
    }

    @ParameterizedTest
    @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY})
    void aValueThatIsNotFiniteFailsWhetherGatedOrNot(double value) {
        assertVerdicts(judge(each(RATE, 5, value, 5), Threshold.on("rate").min(1)), FAIL, PASS, FAIL, PASS);
        assertVerdicts(judge(each(RATE, 5, value, 5)), FAIL, PASS, FAIL, PASS);
    }

    @Test
    void aNodeWithoutTheGatedMetricIsAnError() {
        assertVerdicts(judge(each(RATE, 5, 5).addChecked("c"), Threshold.on("rate")), ERROR, PASS, PASS, ERROR);
    }

    @Test
    void aGateThatMatchesNothingIsAnErrorAndSaysWhatWasThere() {
        Outcome.Builder outcome =
                measured(RATE.measured(5).labelled(Map.of("size", "1024"))).checked(NODES);

        assertVerdicts(
                judge(outcome, Threshold.on("rate").putWhere("size", "1KiB").min(1)), PASS, PASS, PASS, PASS);
        JobResult result =
                judge(outcome, Threshold.on("rate").putWhere("size", "2KiB").min(1));
        assertVerdicts(result, ERROR, ERROR, ERROR, ERROR);
        assertThat(result.findings().get(0).message())
                .isEqualTo("rate[size=2KiB] is gated, but was not measured; size was 1024");
    }

    @Test
    void aJobThatSaysNothingOfANodeOrOfAnyCannotPass() {
        assertVerdicts(judge(Outcome.builder()), ERROR, ERROR, ERROR, ERROR);
        assertVerdicts(judge(each(RATE, 5, 5)), ERROR, PASS, PASS, ERROR);
        assertVerdicts(judge(measured(RATE.measured(5))), ERROR, ERROR, ERROR, ERROR);
    }

    @Test
    void aFailureThatNamesNobodyLeavesEveryNodeInDoubt() {
        assertVerdicts(
                judge(
                        measured(RATE.measured(5)).checked(NODES),
                        Threshold.on("rate").min(6)),
                FAIL,
                ERROR,
                ERROR,
                ERROR);
        assertVerdicts(
                judge(each(RATE, 5, 5, 5).addFindings(Finding.fail("x", "x").on("stranger"))),
                FAIL,
                ERROR,
                ERROR,
                ERROR);
    }

    @Test
    void warningsAndSkippedNodesDoNotSpoilAPassWhichIsUngatedWithoutABound() {
        JobResult result =
                judge(each(RATE, 5, 5).addSkipped("c").addFindings(Finding.warning("w", "w")), Threshold.on("rate"));

        assertVerdicts(result, PASS, PASS, PASS, SKIPPED);
        assertThat(result.gated()).isFalse();
    }

    @Test
    void anOutlierIsOnlyOneOnTheWorseSide() {
        assertVerdicts(
                judge(each(RATE, 100, 74, 150), Threshold.on("rate").outlier(new Percent(25))), FAIL, PASS, FAIL, PASS);
        assertVerdicts(
                judge(each(RATE, 100, 75, 150), Threshold.on("rate").outlier(new Percent(25))), PASS, PASS, PASS, PASS);
        assertVerdicts(
                judge(each(DELAY, 100, 74, 200), Threshold.on("delay").outlier(new Percent(25))),
                FAIL,
                PASS,
                PASS,
                FAIL);
    }

    @Test
    void aDeviceThatLacksAGatedMetricIsAnErrorWhetherItIsSilentOrUnseen() {
        Outcome.Builder outcome = Outcome.builder();
        for (String node : NODES) {
            outcome.addMeasurements(RATE.measured(5).on(node).labelled(Map.of("device", "0")));
        }
        outcome.addMeasurements(RATE.measured(5).on("a").labelled(Map.of("device", "1")));
        outcome.addMeasurements(RATE.measured(5).on("b").labelled(Map.of("device", "1")));
        assertVerdicts(judge(outcome, Threshold.on("rate").min(1)), ERROR, PASS, PASS, ERROR);

        for (String device : List.of("0", "1", "2")) {
            outcome.addMeasurements(DELAY.measured(1).on("a").labelled(Map.of("device", device)));
        }
        assertVerdicts(judge(outcome, Threshold.on("rate").min(1)), ERROR, ERROR, PASS, ERROR);
    }

    @Test
    void aBadMajorityDoesNotPassAndTheBestNodeDoesNotFail() {
        Threshold.Builder outlier = Threshold.on("rate").outlier(new Percent(25));

        assertVerdicts(judge(each(RATE, 40, 41, 100), outlier), ERROR, ERROR, ERROR, PASS);
        assertThat(judge(each(RATE, 0, 0, 0), outlier).nodes()).doesNotContainValue(PASS);
    }

    @Test
    void anOutlierNeedsThreeNodesOrDevicesHoweverManyValuesTheyGive() {
        Threshold.Builder gate = Threshold.on("rate").outlier(new Percent(25));
        assertVerdicts(
                judge(each(RATE, 5, 5).from(each(RATE, 5, 5).build()).addSkipped("c"), gate),
                ERROR,
                ERROR,
                ERROR,
                SKIPPED);

        Outcome.Builder devices = Outcome.builder().addSkipped("b", "c");
        Map.of("0", 9, "1", 9, "2", 3)
                .forEach((device, rate) ->
                        devices.addMeasurements(RATE.measured(rate).on("a").labelled(Map.of("device", device))));
        assertThat(judge(devices, gate).findings()).extracting(Finding::labels).containsExactly(Map.of("device", "2"));
    }

    @Test
    void aRatioIsTakenWithinEachNodeAndNeedsItsDivisor() {
        Outcome.Builder outcome =
                each(RATE, 10, 10, 10).from(each(DELAY, 2, 5, 0).build());

        assertVerdicts(judge(outcome, Threshold.on("rate").ratioTo("delay").min(4)), FAIL, PASS, FAIL, ERROR);
    }

    @Test
    void anUndeclaredMetricIsTheJobsBug() {
        assertThat(judge(each(Metric.lower("other", ""), 1, 1, 1)).findings())
                .extracting(Finding::code)
                .containsExactly("job-bug");
    }

    @Test
    void aRunPassesOnlyIfItIsCompleteAndSomethingPassed() {
        JobResult passed = judge(each(RATE, 1, 1).addSkipped("c"));
        JobResult skipped = judge(Outcome.builder().skipped(NODES));

        assertThat(run(true, passed, skipped).verdict()).isEqualTo(PASS);
        assertThat(run(true, passed, skipped).nodes().values()).containsExactly(PASS, PASS, SKIPPED);
        assertThat(run(true, skipped).verdict()).isEqualTo(ERROR);
        assertThat(run(false, passed).verdict()).isEqualTo(ERROR);
        assertThat(run(false, passed).nodesThatAre(PASS)).isEmpty();
        assertThat(run(true, judge(Outcome.builder()), judge(each(RATE, 1, Double.NaN, 1)))
                        .failedNodes())
                .containsExactly("b");
    }

    @Test
    void theResultDocumentReadsBackWhole(@TempDir Path folder) throws IOException {
        Outcome.Builder outcome = each(RATE, 1, Double.NaN, Double.NEGATIVE_INFINITY)
                .addMeasurements(DELAY.measured(1).labelled(Map.of("k", "v")).shownBy(new LogLine("f", 1, "\"ü\"")));
        RunResult result = run(
                true,
                judge(
                        outcome,
                        Threshold.on("rate").ratioTo("delay").max(1),
                        Threshold.on("rate").outlier(new Percent(5))));

        Files.writeString(folder.resolve("result.json"), result.toJson().replaceFirst("\\{", "{\"later_key\": 1,"));

        assertThat(RunResult.read(folder)).isEqualTo(result);
        assertThat(result.toJson())
                .contains("\"format\" : 1", "\"value\" : \"NaN\"", "\"value\" : \"-Infinity\"", "\"ratio_to\"");
    }

    @Test
    void aDamagedOrNewerDocumentIsRefused(@TempDir Path folder) throws IOException {
        String json = run(true, judge(each(RATE, 1, 1, 1))).toJson();
        Path cut = Files.writeString(folder.resolve("cut"), json.substring(0, json.length() / 2));
        Path newer = Files.writeString(folder.resolve("newer"), json.replace("\"format\" : 1", "\"format\" : 2"));

        assertThatThrownBy(() -> RunResult.read(cut))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("not a whole result");
        assertThatThrownBy(() -> RunResult.read(newer)).hasMessageContaining("newer release");
    }

    @Test
    void aFormatThatNoReleaseWritesIsRefusedAndShown(@TempDir Path folder) throws IOException {
        String json = run(true, judge(each(RATE, 1, 1, 1))).toJson();
        for (String format : List.of("\"1\"", "1.0", "0", "-1", "null")) {
            Path file =
                    Files.writeString(folder.resolve("odd"), json.replace("\"format\" : 1", "\"format\" : " + format));

            assertThatThrownBy(() -> RunResult.read(file))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageEndingWith("'format' must be an integer from 1 up, but is " + format);
        }
    }

    private static Outcome.Builder measured(Measurement... measurements) {
        return Outcome.builder().addMeasurements(measurements);
    }

    private static Outcome.Builder each(Metric metric, double... values) {
        return measured(IntStream.range(0, values.length)
                .mapToObj(i -> metric.measured(values[i]).on(NODES.get(i)))
                .toArray(Measurement[]::new));
    }

    private static JobResult judge(Outcome.Builder outcome, Threshold.Builder... gates) {
        return Verdicts.job(
                        NODES,
                        outcome.build(),
                        List.of(RATE, DELAY),
                        Stream.of(gates).map(Threshold.Builder::build).toList())
                .name("job")
                .type("test")
                .started(Instant.EPOCH)
                .seconds(1)
                .build();
    }

    private static RunResult run(boolean complete, JobResult... jobs) {
        return Verdicts.run("suite", Node.list("a,b,c"), List.of(jobs), complete)
                .started(Instant.EPOCH)
                .seconds(1)
                .build();
    }

    private static void assertVerdicts(JobResult result, Verdict job, Verdict... nodes) {
        assertThat(result.verdict()).as("%s", result.findings()).isEqualTo(job);
        assertThat(result.nodes().values()).as("%s", result.findings()).containsExactly(nodes);
    }
}
