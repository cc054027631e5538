package dev.cvs.training.internal.read;

import static dev.cvs.training.Logs.steps;
import static dev.cvs.training.Logs.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.cvs.training.Logs;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** MaxText does not wait for a step, so it books the time of some on their neighbours. */
class SteadySpeedTest {
    @TempDir
    Path folder;

    @Test
    void aStepWhoseTimeFellIntoTheWarmUpIsLeftOut() {
        Map<String, Double> values = maxText(step -> step == 2 ? 0.002 : 2);

        assertThat(values.get("tflops_per_gpu")).isCloseTo(200, within(1e-6));
        assertThat(values.get("step_time")).isCloseTo(2, within(1e-9));
    }

    @Test
    void aStepWhoseTimeWentToTheOneBeforeDoesNotRaiseTheSpeed() {
        Map<String, Double> values = maxText(step -> step == 5 ? 3.998 : step == 6 ? 0.002 : 2);

        assertThat(values.get("tflops_per_gpu")).isCloseTo(200, within(0.01));
        assertThat(values.get("tokens_per_gpu")).isCloseTo(4000, within(0.1));
    }

    @Test
    void withoutTimesASlowStepStillWeighsAsLongAsItTook() {
        IntFunction<String> line =
                step -> "step: " + step + "  loss: 9." + (9 - step) + "  tps: " + (step == 4 ? 100 : 900) + "\n";

        assertThat(verify("torchtitan", steps(1, 4, line), 4).get("tokens_per_gpu"))
                .isCloseTo(180, within(1e-6));
    }

    private Map<String, Double> maxText(IntToDoubleFunction seconds) {
        IntFunction<String> line = step -> String.format(
                Locale.ROOT,
                "completed step: %d, seconds: %.3f, TFLOP/s/device: %.3f, Tokens/s/device: %.3f, loss: %d.5\n",
                step,
                seconds.applyAsDouble(step),
                400 / seconds.applyAsDouble(step),
                8000 / seconds.applyAsDouble(step),
                12 - step);
        return verify("maxtext", steps(0, 9, line), 10);
    }

    private Map<String, Double> verify(String type, String log, int steps) {
        return values(Logs.verify(type, Logs.write(folder.resolve("train.log"), log), "steps=" + steps));
    }
}
