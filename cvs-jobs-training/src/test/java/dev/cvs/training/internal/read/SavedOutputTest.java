package dev.cvs.training.internal.read;

import static dev.cvs.training.Logs.DONE;
import static dev.cvs.training.Logs.assertPassed;
import static dev.cvs.training.Logs.fault;
import static dev.cvs.training.Logs.megatron;
import static dev.cvs.training.Logs.steps;
import static dev.cvs.training.Logs.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import dev.cvs.internal.shared.LineSplitter;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Series;
import dev.cvs.result.Verdict;
import dev.cvs.training.Logs;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Step lines, completion and metrics, through {@code cvs verify}'s own path. */
class SavedOutputTest {
    private static final String TITAN_START = """
            Building device mesh with parallelism: pp=1, dp_replicate=1, dp_shard=4, cp=1, tp=2, ep=2
            Trainer is initialized with local batch size 2, global batch size 12, sequence length 4096, total steps %d (warmup 2)
            """;

    @TempDir
    Path folder;

    @Test
    void speedsAreWorkOverTimeAfterTheWarmUp() {
        List<String> times = List.of("90000.0", "8000.0", "100.0", "200.0", "300.0", "400.0", "1000.0");
        String log = "using world size: 8, data-parallel size: 8\n  seq_length .......... 1000\n"
                + steps(1, 7, step -> megatron(step, 7).replace("500.0", times.get(step - 1))) + DONE;

        JobResult job = verify("megatron", log);

        assertPassed(job);
        assertThat(values(job))
                .contains(
                        entry("last_step", 7.0),
                        entry("final_loss", 9.3),
                        entry("tflops_per_gpu", 400.0),
                        entry("step_time_p50", 0.3),
                        entry("warmup_steps", 2.0));
        assertThat(values(job).get("step_time")).isCloseTo(0.4, within(1e-9));
        assertThat(values(job).get("step_time_p95")).isCloseTo(0.88, within(1e-9));
        assertThat(values(job).get("tokens_per_gpu")).isCloseTo(5 * 2000 / 2.0, within(1e-6));
        assertThat(values(verify("megatron", log.replace(' ', '\u00a0')))).isEqualTo(values(job));
        assertThat(values(verify("megatron", log, "warmup_steps=6"))).containsEntry("step_time", 1.0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "throughput per GPU (TFLOP/s/GPU): 612.5/1.0 | tokens per GPU (tokens/s/GPU): 9100.5/2.0",
                "throughput per GPU (TFLOP/s/GPU): 612.5/1.0 | tokens/s/GPU inst/harmonic mean: 9100.5/2.0",
                "compute per GPU (TFLOP/s/GPU): 612.5 (avg 1.0) | tokens/s/GPU inst/harmonic mean: 9100.5/2.0",
                "tokens per gpu per second (tgs): 9100.5 | TFLOPs: 612.5"
            })
    void everySpellingOfTheRatesGivesTheInstantValue(String rates) {
        String log = megatron(1, 4, 4)
                .replace("throughput per GPU (TFLOP/s/GPU): 400.0", rates)
                .replace("500.0", "500.0/7.0")
                .replace("|\n", "| hip mem usage/free/total/usage_ratio: 96.00GB/96.00GB/192.00GB/50.00%\n");

        assertThat(values(verify("primus", log)))
                .contains(
                        entry("tflops_per_gpu", 612.5),
                        entry("tokens_per_gpu", 9100.5),
                        entry("step_time", 0.5),
                        entry("memory_used", 96.0),
                        entry("memory_used_percent", 50.0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"torchtitan", "primus"})
    void torchTitanHasColoursThousandsAndNoStepTime(String type) {
        JobResult job = verify(
                type,
                TITAN_START.formatted(4) + steps(1, 4, Logs::titan)
                        + "validate step:  4  loss:  3.2500  tps: 9\nTraining completed\n");

        assertPassed(job);
        assertThat(values(job))
                .contains(
                        entry("final_loss", 46.5),
                        entry("eval_loss", 3.25),
                        entry("tokens_per_gpu", 12_288.0),
                        entry("tflops_per_gpu", 1010.5),
                        entry("step_time", 0.5),
                        entry("tokens_total", 98_304.0),
                        entry("memory_used", 90.5),
                        entry("memory_used_percent", 47.25));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "step: 3/3 = 100.0%  loss: 1.25  wps: 9",
                "step: 3 | loss: 1.25 | tps: 9",
                "completed step: 2, seconds: 1.0, main_model_loss: 1.25, mtp_loss: 7.0"
            })
    void variantsOfTheStepLineGiveTheLoss(String line) {
        JobResult job = verify("primus", line + "\n", "steps=3");

        assertPassed(job);
        assertThat(values(job)).containsEntry("final_loss", 1.25);
    }

    @Test
    void aPipelineStagesPlaceholderIsNotALoss() {
        IntFunction<String> placeholder = step -> Logs.titan(step).replaceFirst("\\d+\\.5000", "-1.0000");

        assertThat(values(verify(
                        "torchtitan", steps(1, 3, step -> placeholder.apply(step) + Logs.titan(step)), "steps=3")))
                .contains(entry("final_loss", 47.5), entry("logged_steps", 3.0));
        assertThat(fault(verify("torchtitan", steps(1, 3, placeholder), "steps=3"))
                        .code())
                .isEqualTo("no-loss");
    }

    @Test
    void aFinalStepBetweenTwoLoggedOnesNeedsTheFrameworksWord() {
        String log = Logs.titan(1) + Logs.titan(10) + Logs.titan(20);

        assertPassed(verify("torchtitan", TITAN_START.formatted(25) + log + "Training completed\n"));
        assertThat(verify("torchtitan", TITAN_START.formatted(25) + log).verdict())
                .isEqualTo(Verdict.ERROR);
        assertThat(verify("torchtitan", TITAN_START.formatted(30) + log + "Training completed\n")
                        .verdict())
                .isEqualTo(Verdict.ERROR);
        assertThat(fault(verify(
                                "torchtitan",
                                TITAN_START.formatted(25) + log
                                        + "Ran out of data; last step was canceled.\nTraining completed\n"))
                        .code())
                .isEqualTo("out-of-data");
    }

    @ParameterizedTest
    @CsvSource({
        "0, 4, steps=5, PASS",
        "0, 3, steps=5, ERROR",
        "0, 4, '', ERROR",
        "1, 5, steps=5, PASS",
        "1, 4, steps=5, ERROR"
    })
    void maxTextNeedsThePlannedSteps(int from, int to, String setting, Verdict verdict) {
        JobResult job = verify("maxtext", steps(from, to, Logs::maxText), setting);

        assertThat(job.verdict()).isEqualTo(verdict);
        assertThat(values(job))
                .contains(entry("final_loss", 50.25 - to), entry("step_time", 2.0), entry("tokens_per_gpu", 7000.0));
    }

    @Test
    void maxTextsOwnConfigurationAndMetricsFileAreRead() {
        String records = steps(
                0,
                2,
                step ->
                        "{\"learning/loss\": 4.5, \"learning/param_norm\": 1e3, \"perf/step_time_seconds\": 1.25, \"step\": "
                                + step + ".0}\n");

        assertThat(values(verify("maxtext", "Config param steps: 3\n" + records)))
                .contains(entry("planned_steps", 3.0), entry("last_step", 2.0), entry("step_time", 1.25));
        assertThat(fault(verify("maxtext", records.replace("1e3", "NaN"), "steps=3"))
                        .message())
                .isEqualTo("learning/param_norm is NaN at step 0; later steps that are not finite: 1, 2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "lm loss: 9.700000E+00 |; lm loss: NAN |; lm loss is NAN",
                "lm loss: 9.700000E+00 |; ''; the loss is left out",
                "lm loss: 9.700000E+00 |; load_balancing_loss: 1.0E+00 |; the loss is left out",
                "grad norm: 1.500; grad norm: nan; grad norm is nan",
                "grad norm: 1.500; grad norm: -inf; grad norm is -inf",
                "grad norm: 1.500; grad norm: 1e999; grad norm is infinite",
                "grad norm: 1.500; params norm: INF; params norm is INF",
                "400.0; 400.0/inf; (TFLOP/s/GPU) is inf",
                "400.0; 400.0 (avg nan); (TFLOP/s/GPU) is nan",
                "grad norm: 1.500; hip mem usage/usage_ratio: 1.00GB/nan%; usage_ratio is nan",
                "nan iterations:   0; nan iterations:   1; number of nan iterations is 1",
                "skipped iterations:   0; skipped iterations:   1; gradients overflowed"
            })
    void aNanInAnyFieldOfAnyStepFails(String good, String bad, String message) {
        Finding fault = fault(
                verify("megatron", megatron(1, 2, 5) + megatron(3, 5).replace(good, bad) + megatron(4, 5, 5) + DONE));

        assertThat(fault.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(fault.message()).contains(message).endsWith("at step 3");
        assertThat(fault.evidence().orElseThrow().line()).isEqualTo(3);
        assertThat(fault.node()).isEmpty();
    }

    @Test
    void theOtherFormatsAndEvaluationsFailOnANanToo() {
        assertThat(List.of(
                        verify(
                                "torchtitan",
                                Logs.titan(1) + Logs.titan(1).replace("2.2500", "   inf") + Logs.titan(2),
                                "steps=2"),
                        verify("torchtitan", Logs.titan(1).replace("49.5000", "-inf") + Logs.titan(2), "steps=2"),
                        verify("torchtitan", Logs.titan(1).replace("N/A", "nan%") + Logs.titan(2), "steps=2"),
                        verify("maxtext", Logs.maxText(0).replace("9.0", "inf") + Logs.maxText(1), "steps=2"),
                        verify("maxtext", Logs.maxText(0) + "Completed eval after train step 0, loss=nan\n", "steps=1"),
                        verify(
                                "megatron",
                                megatron(1, 1)
                                        + " validation loss at iteration 1 on test set | lm loss value: NAN |\n")))
                .isNotEmpty()
                .allSatisfy(job -> assertThat(job.findings())
                        .isNotEmpty()
                        .extracting(Finding::code)
                        .containsOnly("not-finite"));
    }

    @Test
    void aRunThatEndsInARowOfSkippedStepsDoesNotPass() {
        String skips = megatron(2, 10, 10)
                .replaceAll(
                        "lm loss.*skipped iterations:   0", "loss scale: 65536.0 | number of skipped iterations:   1");

        assertThat(fault(verify("megatron", megatron(1, 10) + skips + DONE)).message())
                .contains("no step after 1 has a loss");
    }

    @Test
    void lossScaleSkipsAndWordsThatLookLikeNanPass() {
        String skip = megatron(1, 4)
                .replaceFirst(
                        "lm loss.*skipped iterations:   0", "loss scale: 65536.0 | number of skipped iterations:   1");
        String words = "INFO inference: nanotron info\n  check_for_nan_in_loss_and_grad ........ True\n";

        JobResult job = verify(
                "megatron",
                words + skip + megatron(2, 4, 4).replace("|\n", "| mode: inference | log: INFO | at: nano\n") + DONE);

        assertPassed(job);
        assertThat(values(job)).containsEntry("skipped_steps", 1.0);
        assertThat(fault(verify("megatron", skip.replace("/       4", "/ 1") + DONE))
                        .message())
                .contains("every step was skipped");
    }

    @Test
    void aLogCutAtAnyByteBeforeItsFinalValuesDoesNotPass() {
        String log = megatron(1, 3, 3);
        NavigableSet<Integer> passing = new TreeSet<>();
        SavedOutput format = new SavedOutput(new MegatronLines());
        for (int length = 0; length <= log.length(); length++) {
            LogFormat.Judge judge = format.newJudge(new SavedOutput.Settings.Builder().build());
            LineSplitter.split("cut", log.substring(0, length)).forEach(judge::accept);
            if (judge.finish().findings().stream().noneMatch(Finding::blocks)) {
                passing.add(length);
            }
        }

        assertThat(passing.first()).isEqualTo(log.length() - " |\n".length());
    }

    @Test
    void anEarlierRunInTheSameFileDoesNotVouchForALaterOne() {
        String first = megatron(1, 3, 3) + DONE + "[before the start of training step] datetime: 2026-01-03\n";

        assertThat(fault(verify("megatron", first)).message()).contains("began again");
        assertThat(fault(verify("megatron", first + megatron(1, 2, 3))).message())
                .contains("stops at step 2");
    }

    @Test
    void aSettingCannotExcuseAnEarlyEndAndTheLogCannotEither() {
        assertThat(fault(verify("megatron", megatron(1, 3, 9), "steps=3")).message())
                .contains("final step 9");
        assertThat(fault(verify("megatron", megatron(1, 3, 3) + DONE, "steps=9"))
                        .message())
                .contains("final step 9");
    }

    @Test
    void repeatedLinesCountOnceAndNoiseAfterTheLastHidesNothing() {
        JobResult job = verify(
                "primus", steps(1, 5, step -> megatron(step, 5).repeat(2)) + DONE + "shutting down\n".repeat(500));

        assertPassed(job);
        assertThat(values(job)).contains(entry("logged_steps", 5.0), entry("final_loss", 9.5));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "Training completed\n",
                "throughput per GPU: 500\n[direct] torchrun finished successfully (code 0)\n"
            })
    void aLogWithoutStepsIsAnError(String log) {
        assertThat(fault(verify("primus", log, "steps=3")).code()).isEqualTo("no-steps");
    }

    @ParameterizedTest
    @CsvSource({
        "falling_loss=true, PASS",
        "falling_loss=true max_loss_slope=-0.2, FAIL",
        "target_loss=9.6, PASS",
        "target_loss=9.4, FAIL",
        "target_loss=9.4 require_target_loss=false, PASS",
        "target_loss=9.6 target_loss_of=eval, ERROR",
        "gpus=8 sequence_length=100 baseline_tokens_per_gpu=500 min_scaling_efficiency=80%, PASS",
        "gpus=8 sequence_length=100 baseline_tokens_per_gpu=500 min_scaling_efficiency=81%, FAIL",
        "baseline_tokens_per_gpu=500 min_scaling_efficiency=1%, ERROR",
        "global_batch_size=32, ERROR"
    })
    void optionalGates(String settings, Verdict verdict) {
        assertThat(verify("megatron", megatron(1, 5, 5) + DONE, settings).verdict())
                .isEqualTo(verdict);
    }

    @Test
    void theSlopeIsFittedToTheSampledStepsAndTheTargetIsTimed() {
        String bump = megatron(1, 3, 5) + megatron(4, 5).replace("9.600000E+00", "9.900000E+01") + megatron(5, 5);

        assertThat(fault(verify("megatron", bump, "falling_loss=true")).code()).isEqualTo("loss-curve");
        assertThat(values(verify("megatron", bump, "loss_sample_every=3")).get("loss_slope"))
                .isCloseTo(-0.1, within(1e-9));
        assertThat(values(verify("megatron", bump, "target_loss=9.7")))
                .contains(entry("steps_to_target", 3.0), entry("time_to_target", 1.5));
        assertThat(verify("megatron", megatron(1, 1), "falling_loss=true").verdict())
                .isEqualTo(Verdict.ERROR);
    }

    @Test
    void aMillionStepsGiveASmallResultThatStillShowsOneSlowStep() {
        LogFormat.Judge judge = new SavedOutput(new MaxTextLines())
                .newJudge(new SavedOutput.Settings.Builder()
                        .steps(1_000_000)
                        .plausibleLoss(false)
                        .build());
        for (int step = 0; step < 1_000_000; step++) {
            String seconds = step == 654_321 ? "99" : "1." + (1_000_000 + step);
            judge.accept(
                    new LogLine("log", step + 1, "completed step: " + step + ", seconds: " + seconds + ", loss: 2.5"));
        }

        Outcome outcome = judge.finish();

        assertThat(outcome.findings()).isEmpty();
        assertThat(outcome.series()).extracting(Series::name).containsExactly("loss", "step_time");
        Series times = outcome.series().get(1);
        assertThat(times.x())
                .hasSizeLessThanOrEqualTo(Series.Recorder.MAX_POINTS)
                .isSorted()
                .contains(0.0, 654_321.0, 999_999.0);
        assertThat(outcome.measurements())
                .filteredOn(value -> value.metric().equals("step_time_p95"))
                .singleElement()
                .satisfies(p95 -> assertThat(p95.value()).isCloseTo(1.195, within(0.0004)));
    }

    @Test
    void numbersAreReadExactlyAsTheJdkReadsThem() {
        Random random = new Random(1);
        for (int count = 0; count < 20_000; count++) {
            double value = random.nextGaussian() * Math.pow(10, random.nextInt(60) - 30);
            String text = String.format(
                    Locale.ROOT, List.of("%.6E", "%.3f", "%,.2f", "%.17g").get(count % 4), value);

            assertThat(new LineCursor(text + " |", 0).number(0))
                    .as(text)
                    .isEqualTo(Double.parseDouble(text.replace(",", "")));
        }
    }

    private JobResult verify(String type, String log, String... settings) {
        return Logs.verify(type, Logs.write(folder.resolve("train.log"), log), settings);
    }
}
