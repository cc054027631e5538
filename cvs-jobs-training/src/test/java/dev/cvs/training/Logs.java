package dev.cvs.training;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.cvs.Plugins;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import dev.cvs.suite.LogVerifier;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Lines in the frameworks' formats, and what tests ask of a result. */
public final class Logs {
    public static final String DONE = "[after training is done] datetime: 2026-01-02 03:04:05\n";

    private Logs() {}

    /** The loss falls from 9.9 by 0.1 with each step, which takes half a second. */
    public static String megatron(int step, int planned) {
        return String.format(
                Locale.ROOT,
                " [2026-01-02 03:04:05] iteration %8d/%8d | consumed samples: %d | elapsed time per iteration (ms): 500.0 |"
                        + " throughput per GPU (TFLOP/s/GPU): 400.0 | global batch size:    16 | lm loss: %.6E | loss scale: 1.0 |"
                        + " grad norm: 1.500 | number of skipped iterations:   0 | number of nan iterations:   0 |\n",
                step,
                planned,
                16 * step,
                10 - step / 10.0);
    }

    public static String megatron(int from, int to, int planned) {
        return steps(from, to, step -> megatron(step, planned));
    }

    public static String titan(int step) {
        return "[rank0]:[titan] INFO - \033[31mstep: %2d  \033[32mloss:  %d.5000  \033[38;2;180;60;0mgrad_norm:  2.2500  \033[36mmemory: 90.50GiB(47.25%%)  \033[34mtps: 12,288  \033[36mtflops: 1,010.50  \033[35mmfu: N/A\033[39m\n"
                .formatted(step, 50 - step);
    }

    public static String maxText(int step) {
        return "I0102 03:04:05.6 7 metric_logger.py:1] completed step: %d, seconds: 2.000, TFLOP/s/device: 300.000, Tokens/s/device: 7000.000, total_weights: 64, loss: %d.250, lm_loss: 0.000, perplexity: 9.0\n"
                .formatted(step, 50 - step);
    }

    public static String steps(int from, int to, IntFunction<String> line) {
        return IntStream.rangeClosed(from, to).mapToObj(line).collect(joining());
    }

    /** What torchrun prints when a rank of its node has failed. */
    public static String torchrunSummary(String host, int rank, int localRank, int exitCode) {
        return """
                E0102 03:04:06 api.py:1] failed (exitcode: %4$d) local_rank: %3$d (pid: 77) of binary: python
                torch.distributed.elastic.multiprocessing.errors.ChildFailedError:
                Failures:
                [1]:
                  time      : 2026-01-02_03:04:07
                  host      : %1$s
                  rank      : 99 (local_rank: 7)
                  exitcode  : -15 (pid: 78)
                  traceback : Signal 15 (SIGTERM) received by PID 78
                Root Cause (first observed failure):
                [0]:
                  time      : 2026-01-02_03:04:06
                  host      : %1$s
                  rank      : %2$d (local_rank: %3$d)
                  exitcode  : %4$d (pid: 77)
                """.formatted(host, rank, localRank, exitCode);
    }

    public static JobResult verify(String type, Path file, String... settings) {
        Map<String, String> pairs =
                Splitter.on(' ').omitEmptyStrings().withKeyValueSeparator('=').split(String.join(" ", settings));
        return LogVerifier.of(Plugins.load().jobType(type), pairs)
                .verify(List.of(file))
                .jobs()
                .get(0);
    }

    public static Map<String, Double> values(JobResult job) {
        return job.measurements().stream().collect(toMap(Measurement::metric, Measurement::value));
    }

    /** The one finding that keeps the job from passing. */
    public static Finding fault(JobResult job) {
        List<Finding> faults = job.findings().stream().filter(Finding::blocks).toList();
        assertThat(faults).hasSize(1);
        return faults.get(0);
    }

    public static void assertPassed(JobResult job) {
        assertThat(job.verdict()).as("%s", job.findings()).isEqualTo(Verdict.PASS);
    }

    public static Path write(Path file, String content) {
        try {
            Files.createDirectories(file.getParent());
            return Files.writeString(file, content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
