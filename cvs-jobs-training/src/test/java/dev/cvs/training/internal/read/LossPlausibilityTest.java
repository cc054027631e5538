package dev.cvs.training.internal.read;

import static dev.cvs.training.Logs.assertPassed;
import static dev.cvs.training.Logs.fault;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.training.Logs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A row gives the losses and the gradient norms of a run. {@code 9x3} is three steps with 9. */
class LossPlausibilityTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "11 10.9 11.1 11, 0x4, gradient, was zero",
        "11 10 9 9x5, 2x3 0x5, gradient, was zero",
        "11, 0, gradient, was zero",
        "11 10 9 9x3, 2x3 1e9x3, gradient, ran away",
        "11 10 0x8, 2x10, loss-curve, collapsed",
        "0x10, 2x10, loss-curve, collapsed",
        "11 0x3 10 9, 2x6, loss-curve, collapsed",
        "11 10 50 900 8000, 2x5, loss-curve, ran away",
        "11 8 3 3 12x20, 2x24, loss-curve, ran away",
        "10.5x30, '', loss-curve, did not change"
    })
    void aRunThatComputesNothingFailsUnlessThatIsAllowed(String losses, String norms, String code, String words) {
        JobResult job = verify(losses, norms, "");

        assertThat(job.verdict()).isEqualTo(Verdict.FAIL);
        assertThat(fault(job).code()).isEqualTo(code);
        assertThat(fault(job).message()).contains(words);
        assertPassed(verify(losses, norms, "plausible_loss=false"));
    }

    @ParameterizedTest
    @CsvSource({
        // One spike, in the middle or at the end.
        "11 10 90 9 8, 2 2 1e9 2 2",
        "11 10 9 90, 2x4",
        // One step whose tokens were all masked.
        "11 10 0 9x25, 2 2 0 2x25",
        // A flat short run.
        "10.5x10, 2x10",
        "10.5x10, ''",
        // A start without a warm-up.
        "11 30x6 12 9, 2x9",
        // Synthetic data that is learned by heart.
        "11 5 1 0.2 0.01 0x10, 2x5 0x10",
        // A launcher that does not work out the norm.
        "11 10 9 8, 0x4"
    })
    void whatHealthyRunsDoIsNoFault(String losses, String norms) {
        assertPassed(verify(losses, norms, ""));
    }

    private JobResult verify(String losses, String norms, String setting) {
        List<String> loss = expand(losses);
        List<String> norm = expand(norms);
        String log = Logs.steps(
                1,
                loss.size(),
                step -> "step: " + step + "  loss: " + loss.get(step - 1)
                        + (norm.isEmpty() ? "" : "  grad_norm: " + norm.get(step - 1)) + "  tps: 9\n");
        return Logs.verify("torchtitan", Logs.write(folder.resolve("train.log"), log), "steps=" + loss.size(), setting);
    }

    private static List<String> expand(String row) {
        List<String> values = new ArrayList<>();
        for (String word : Splitter.on(' ').omitEmptyStrings().split(row)) {
            List<String> parts = Splitter.on('x').splitToList(word + "x1");
            values.addAll(Collections.nCopies(Integer.parseInt(parts.get(1)), parts.get(0)));
        }
        return values;
    }
}
