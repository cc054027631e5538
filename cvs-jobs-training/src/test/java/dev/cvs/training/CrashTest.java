package dev.cvs.training;

import static dev.cvs.training.Logs.DONE;
import static dev.cvs.training.Logs.assertPassed;
import static dev.cvs.training.Logs.fault;
import static dev.cvs.training.Logs.megatron;
import static dev.cvs.training.Logs.torchrunSummary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import java.nio.file.Path;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The cause, rank and node that a saved log gives. */
class CrashTest {
    private static final String FINISHED = megatron(1, 3, 3) + DONE;
    private static final String PEER_LOST =
            "[rank0]: RuntimeError: [gloo/transport/tcp/pair.cc:1] Connection closed by peer [10.0.0.2]:1\n";
    private static final String TIMEOUT =
            "[rank0]:[E102 x.cpp:1] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=7)\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "[rank3]: torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2 GiB | out-of-memory",
                "jaxlib.xla_extension.XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory | out-of-memory",
                "slurmstepd: error: Detected 1 oom_kill event in StepId=4.0 | out-of-memory",
                "HW Exception by GPU node-4 (Agent handle: 0x1) reason :GPU Hang | gpu-hang",
                "RuntimeError: CUDA error: uncorrectable ECC error encountered | gpu-fault",
                "amdgpu: GPU Reset begins | gpu-fault",
                "Memory access fault by GPU node-2 on address 0x7f | gpu-error",
                "RuntimeError: HIP error: an illegal memory access was encountered | gpu-error",
                "NCCL WARN NET/IB : Got async event : local work queue catastrophic error | nic-fault",
                "failed call to hipInit: HIP_ERROR_NoDevice | no-gpu",
                "huggingface_hub.errors.GatedRepoError: 401 Client Error. | gated-model",
                "AssertionError: Rank 2: found NaN in local forward loss calculation. Device: 2, node: gpu7 | not-finite",
                "Aborting training due to NaN loss. | not-finite",
                "torch.distributed.DistBackendError: NCCL error in: x.cpp:1, unhandled system error | collective-error",
                "ncclRemoteError: A call failed possibly due to a network error | peer-lost",
                "run.sh: line 9:  4242 Killed                  python train.py | killed",
                "slurmstepd: error: *** JOB 4 ON gpu1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT *** | killed",
                "Fatal Python error: Segmentation fault | segfault",
                "[NODE-0(gpu1)] [ERROR] [direct] torchrun exited with code 3 | exit-code",
                "[direct] torchrun crashed due to signal 6 | exit-code",
                "srun: error: gpu2: task 5: Exited with exit code 1 | exit-code",
                "OSError: [Errno 28] No space left on device | crash",
                "AssertionError | crash",
                "Exception: the checkpoint is damaged | crash"
            })
    void aSignatureAfterTheFinalStepStillFails(String line, String code) {
        Finding fault = fault(verify(FINISHED + line + "\n"));

        assertThat(fault.verdict()).isEqualTo(code.equals("gated-model") ? Verdict.ERROR : Verdict.FAIL);
        assertThat(fault.code()).isEqualTo(code);
        assertThat(fault.evidence().orElseThrow().text()).isEqualTo(line);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[INFO] torchrun exited with code 0",
                "WARNING - Error running lspci: [Errno 2] No such file or directory",
                "ENV[TORCH_NCCL_ASYNC_ERROR_HANDLING] = 1 will be overridden; NCCL_DEBUG=ERROR",
                "Setting NCCL timeout to 600 seconds",
                "    except torch.OutOfMemoryError as error:",
                "Uncorrectable errors: 0",
                "[W102 TCPStore.cpp:1] recvValue failed: Connection reset by peer",
                "Exception ignored in: <function _close>\nValueError: I/O operation on closed file"
            })
    void harmlessLinesPass(String line) {
        assertPassed(verify(FINISHED + line + "\n"));
    }

    @Test
    void anExceptionThatTheRunOutlivedIsAWarningUnlessAPatternSaysOtherwise() {
        String log = "Traceback (most recent call last):\nValueError: no profiler\n" + FINISHED;

        assertThat(verify(log).findings()).singleElement().satisfies(warning -> {
            assertThat(warning.blocks()).isFalse();
            assertThat(warning.message()).endsWith("ValueError: no profiler");
        });
        assertThat(fault(verify(log, "fail_on.strict=ValueError:"))
                        .evidence()
                        .orElseThrow()
                        .line())
                .isEqualTo(2);
    }

    @Test
    void aSignatureCanBeIgnoredButANanCannot() {
        assertPassed(verify("autotuner: RESOURCE_EXHAUSTED, trying the next\n" + FINISHED, "ignore=^autotuner:"));
        assertThat(fault(verify(FINISHED.replaceFirst("1.500", "nan"), "ignore=iteration"))
                        .code())
                .isEqualTo("not-finite");
    }

    @Test
    void theRootCauseIsNamedAndNotTheRanksThatWereTerminatedAfterIt() {
        Finding fault = fault(verify("KeyError: 'from a helper'\nZeroDivisionError: division by zero\n"
                + torchrunSummary("gpu2", 11, 3, 1)));

        assertThat(fault.message())
                .isEqualTo("crash: ZeroDivisionError: division by zero; rank 11 on gpu2 failed first with exit code 1");
        assertThat(fault.node()).contains("gpu2");
    }

    @Test
    void inAMergedLogAKilledRankComesBeforeThePeerThatComplainedEarlier() {
        Finding fault = fault(verify(PEER_LOST + torchrunSummary("gpu1", 0, 0, 1) + torchrunSummary("gpu2", 9, 1, -9)));

        assertThat(fault.code()).isEqualTo("killed");
        assertThat(fault.node()).contains("gpu2");
        assertThat(fault.labels()).containsEntry("rank", "9");
    }

    @Test
    void aVictimsSummaryDoesNotPutTheBlameOnItsNode() {
        Finding fault = fault(
                verify("[rank12]: torch.OutOfMemoryError: CUDA out of memory.\n" + torchrunSummary("gpu1", 0, 0, 1)));

        assertThat(fault.labels()).containsOnly(entry("rank", "12"));
        assertThat(fault.node()).isEmpty();
    }

    @Test
    void aTimeoutBlamesNobodyAndYieldsToAnEarlierCrash() {
        Finding alone =
                fault(verify(TIMEOUT + "[rank0]: RuntimeError: a late effect\n" + torchrunSummary("gpu1", 0, 0, -6)));
        Finding after = fault(verify("gpu2: [rank9]: IndexError: index 9\ngpu1: " + TIMEOUT));

        assertThat(alone.code()).isEqualTo("collective-timeout");
        assertThat(alone.node()).isEmpty();
        assertThat(after.message()).startsWith("crash: IndexError");
        assertThat(after.node()).contains("gpu2");
    }

    @Test
    void aGatedModelIsNotTheNodesFault() {
        Finding fault =
                fault(verify("OSError: You are trying to access a gated repo.\n" + torchrunSummary("gpu1", 5, 5, 1)));

        assertThat(fault.message()).startsWith("gated model").contains("rank 5 on gpu1");
        assertThat(fault.node()).isEmpty();
    }

    @Test
    void aSignatureIsFoundAtAnyPlaceInALongLine() {
        for (int padding = 0; padding < 8; padding++) {
            assertThat(fault(verify(FINISHED + "Error: ".repeat(300) + "x".repeat(padding) + "GPU Hang"))
                            .code())
                    .isEqualTo("gpu-hang");
        }
    }

    private JobResult verify(String log, String... settings) {
        return Logs.verify("primus", Logs.write(folder.resolve("train.log"), log), settings);
    }

    @ParameterizedTest
    @CsvSource({
        "megatron, 9.800000E+00, NAN",
        "megatron, 1.500, nan",
        "torchtitan, 48.5000, nan",
        "torchtitan, 2.2500, inf",
        "maxtext, 48.250, nan"
    })
    void noCutOfAStepLineHidesANaN(String type, String value, String flawed) {
        IntFunction<String> format = switch (type) {
            case "megatron" -> step -> Logs.megatron(step, 4);
            case "torchtitan" -> step -> Logs.titan(step).replaceAll("\033\\[[\\d;]*m", "");
            default -> Logs::maxText;
        };
        String before = Logs.steps(1, 1, format);
        String after = Logs.steps(3, 4, format);
        String line = format.apply(2).replace(value, flawed);
        assertThat(Logs.verify(
                                type,
                                Logs.write(folder.resolve("whole.log"), before + format.apply(2) + after),
                                "steps=4")
                        .verdict())
                .isEqualTo(Verdict.PASS);

        for (int cut = 1; cut < line.length(); cut++) {
            String torn =
                    line.substring(0, cut) + "gpu01:12:34 [0] NCCL INFO Connected all trees\n" + line.substring(cut);

            assertThat(Logs.verify(type, Logs.write(folder.resolve("torn.log"), before + torn + after), "steps=4")
                            .findings())
                    .as(torn)
                    .extracting(Finding::code)
                    .contains("not-finite");
        }
    }

    @Test
    void whatEveryHostShowsNamesNoneUnlessItIsTheHardware() {
        String memory = "gpu1: torch.OutOfMemoryError: HIP out of memory\n";
        String hang = "gpu1: HW Exception by GPU node-4 reason :GPU Hang\n";

        assertThat(verify(memory + memory).nodes().keySet()).containsExactly("gpu1");
        assertThat(verify(memory + memory.replace("gpu1", "gpu2")).nodes().keySet())
                .isEmpty();
        assertThat(verify(hang + hang.replace("gpu1", "gpu2")).nodes().keySet()).containsExactly("gpu1", "gpu2");
    }
}
