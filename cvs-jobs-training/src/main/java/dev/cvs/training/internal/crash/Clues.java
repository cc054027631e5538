package dev.cvs.training.internal.crash;

import java.util.List;

/** The text by which each {@link Clue} is known. It serves all frameworks, since they share most of their stack. */
public final class Clues {
    /** Group 1 is the exception's name. */
    private static final String EXCEPTION = "^((?:\\w++\\.){0,12}+[A-Z]\\w*(?:Error|Exception))(?::|\\s*$)";

    private static final String COUNT = "(\\d{1,15})\\b";
    private static final String CODE = "(-?\\d{1,3})\\b";
    private static final String NUMBER = "(\\d{1,15}(?:\\.\\d+)?(?:e-\\d\\d)?)";

    public static final Keywords<Clue> ALL = new Keywords<>(List.of(
            rule(Cause.GPU_HANG, "GPU Hang"),
            rule(Cause.GPU_FAULT, "HW Exception by GPU"),
            rule(Cause.GPU_FAULT, "GPU Reset"),
            rule(Cause.GPU_FAULT, "ncorrectable ", "[Uu]ncorrectable (?:ECC |NVLink )?error(?!s| count)"),
            rule(Cause.GPU_FAULT, "fallen off the bus"),
            rule(Cause.NIC_FAULT, "local work queue catastrophic error"),
            rule(Cause.NO_GPU, "No visible GPU devices"),
            rule(Cause.NO_GPU, "HIP_ERROR_NoDevice"),
            rule(Cause.NO_GPU, "GPUs are available", "No (?:HIP|CUDA) GPUs are available"),
            rule(Cause.OUT_OF_MEMORY, "OutOfMemoryError", "OutOfMemoryError(?::|\\s*$)"),
            rule(
                    Cause.OUT_OF_MEMORY,
                    "out of memory",
                    "(?:CUDA|HIP|Cuda)(?: error:| failure(?: \\d+)?)? '?out of memory"),
            rule(Cause.OUT_OF_MEMORY, "RESOURCE_EXHAUSTED"),
            rule(Cause.OUT_OF_MEMORY, "HSA_STATUS_ERROR_OUT_OF_RESOURCES"),
            rule(Cause.OUT_OF_MEMORY, "std::bad_alloc"),
            rule(Cause.OUT_OF_MEMORY, "can't allocate memory"),
            rule(Cause.OUT_OF_MEMORY, "Detected ", "Detected \\d+ oom[-_]kill event"),
            rule(Cause.OUT_OF_MEMORY, ": Out Of Memory"),
            rule(Cause.GATED_MODEL, "GatedRepoError:"),
            rule(Cause.GATED_MODEL, "trying to access a gated repo"),
            rule(Cause.LOCAL_NAN, " in local ", "found (?:NaN|Inf) in local (?:forward loss|grad norm)"),
            rule(Cause.NAN_ABORT, "Aborting training due to", "Aborting training due to (?i:NaN|Inf)"),
            rule(Cause.NAN_ABORT, "Loss is not finite"),
            rule(Cause.OUT_OF_DATA, "Ran out of data"),
            rule(Cause.OUT_OF_DATA, "You may have run out of training data"),
            rule(Cause.COLLECTIVE_TIMEOUT, "Watchdog caught collective operation timeout"),
            rule(Cause.COLLECTIVE_TIMEOUT, "due to a collective timeout"),
            rule(Cause.COLLECTIVE_TIMEOUT, "watchdog got stuck"),
            rule(Cause.COLLECTIVE_TIMEOUT, "NCCL timeout", "NCCL timeout(?!\\s*(?:[:=]|is|of|to|set to)\\s*\\d)"),
            rule(Cause.COLLECTIVE_TIMEOUT, "Timed out waiting", "Timed out waiting \\d+ms for (?:recv|send)"),
            rule(Cause.COLLECTIVE_TIMEOUT, "Barrier timed out"),
            rule(Cause.PEER_LOST, "ncclRemoteError"),
            rule(Cause.PEER_LOST, "CoordinationServiceError"),
            rule(Cause.PEER_LOST, "JAX distributed service detected fatal errors"),
            rule(Cause.COLLECTIVE_ERROR, "NCCL ERROR"),
            rule(Cause.COLLECTIVE_ERROR, "NCCL error", "NCCL error(?::| in:)"),
            rule(Cause.COLLECTIVE_ERROR, "NCCL communicator was aborted"),
            rule(Cause.CANCELLED, "CANCELLED AT"),
            rule(Cause.KILLED, "Killed", "(?:^|: +\\d+ |tasks? [-,\\d]+: )Killed(?: {2}|\\s*$)"),
            rule(Cause.SEGFAULT, "Segmentation fault"),
            rule(Cause.SEGFAULT, "Bus error"),
            rule(
                    Cause.SEGFAULT,
                    "SIGSEGV",
                    "\\(SIGSEGV\\)|SIGSEGV (?:received|\\(@)|(?:signal|with|by) SIGSEGV|^SIGSEGV"),
            rule(Cause.TERMINATED, "death signal"),
            rule(Cause.TERMINATED, "got signal: "),
            rule(Cause.TERMINATED, "received SIGTERM"),
            rule(Cause.TERMINATED, "KeyboardInterrupt", "KeyboardInterrupt\\s*$"),
            rule(Cause.GPU_ERROR, " error: ", "(?:Error:|exception:|what\\(\\):) +(?:CUDA|HIP) error: "),
            rule(Cause.GPU_ERROR, "Memory access fault by GPU"),
            rule(Cause.EXIT, "failed (exitcode", "failed \\(exitcode: " + CODE + "\\) local_rank: (\\d{1,6})"),
            rule(Cause.EXIT, "exits with return code", "exits with return code = " + CODE),
            rule(Cause.EXIT, "exited with code", "(?:torchrun|launcher) exited with code " + CODE),
            rule(Cause.EXIT, "Exited with exit code", "Exited with exit code " + CODE),
            rule(Cause.EXIT, "crashed due to signal"),
            rule(Cause.EXIT, "ChildFailedError", "ChildFailedError(?::|\\s*$)"),
            rule(Cause.EXIT, "returned non-zero exit status", "'--local.rank.*returned non-zero exit status " + CODE),
            rule(Cause.EXIT, "Fatal Python error:"),
            rule(Cause.EXIT, "core dumped"),
            rule(Cause.EXIT, "JaxStackTrace"),
            rule(Cause.EXIT, "terminate called after throwing"),
            rule(Cause.EXIT, "MPI_ABORT was invoked"),
            rule(Cause.EXIT, "mpirun noticed that process rank"),
            rule(Cause.EXIT, "exited with non-zero status"),
            rule(Cause.EXCEPTION, "Error:", EXCEPTION),
            rule(Cause.EXCEPTION, "AssertionError", EXCEPTION),
            rule(Cause.EXCEPTION, "ImplementedError", EXCEPTION),
            rule(Cause.EXCEPTION, "MemoryError", EXCEPTION),
            rule(Cause.EXCEPTION, "TimeoutError", EXCEPTION),
            rule(Cause.EXCEPTION, "ClosedError", EXCEPTION),
            rule(Cause.EXCEPTION, "Exception:", "^((?:\\w++\\.){0,12}+\\w*Exception):"),
            rule(Fact.EXCEPTION_IGNORED, "Exception ignored "),
            rule(Fact.COMPLAINT, "[ERROR]", "\\[ERROR] (.+)"),
            rule(Fact.COMPLAINT, ": error: ", "\\.py: error: (.+)"),
            rule(Fact.COMPLAINT, "Unrecognized option", "(Unrecognized options?: [^\\u2502]+)"),
            rule(Fact.COMPLAINT, "CONFIG ERROR: ", "CONFIG ERROR: (.+)"),
            rule(Fact.ROOT_CAUSE, "Root Cause (first observed failure)"),
            rule(Fact.PLANNED, "total steps ", "total steps " + COUNT),
            rule(Fact.PLANNED, "training.steps..", "training\\.steps\\.+ " + COUNT),
            rule(Fact.PLANNED, "Config param steps:", "Config param steps: " + COUNT),
            rule(Fact.GLOBAL_BATCH, "local batch size", "local batch size \\d+, global batch size " + COUNT),
            rule(Fact.SEQUENCE_LENGTH, "local batch size", ", sequence length " + COUNT),
            rule(Fact.SEQUENCE_LENGTH, "tokens per train step", ", maximum context length " + COUNT),
            rule(
                    Fact.GLOBAL_BATCH,
                    "tokens per train step",
                    COUNT + " tokens per train step, .*, maximum context length " + COUNT),
            rule(Fact.GPUS, "using world size", "using world size: " + COUNT),
            rule(
                    Fact.GPUS,
                    "device mesh with",
                    "parallelism: (pp=\\d+, dp_replicate=\\d+, dp_shard=\\d+, cp=\\d+, tp=\\d+)"),
            rule(Fact.GPUS, "device mesh with", "-D device mesh with \\[[^\\]]*\\], \\[([\\d, ]+)\\]"),
            rule(Fact.GPUS, "Num_devices: ", "Num_devices: " + COUNT + ", shape"),
            rule(Fact.MEMORY, "Using (GB) ", "Using \\(GB\\) " + NUMBER + " / [\\d.]+ \\(" + NUMBER + "%"),
            rule(Fact.RESERVED_MIB, "max reserved: ", "max reserved: " + NUMBER),
            rule(Fact.ARGUMENT, " .....", "(?:^|[\\s:])(\\w++) \\.{5,}+ (\\S+)"),
            rule(Fact.STARTED, "Training starts at step"),
            rule(Fact.STARTED, "[before the start of training step]"),
            rule(Fact.DONE, "[after training is done]"),
            rule(Fact.DONE, "Training completed"),
            rule(Fact.DONE, "torchrun finished successfully"),
            rule(Fact.SAVE_BEGAN, "saving checkpoint at iteration"),
            rule(Fact.SAVE_ENDED, "successfully saved checkpoint"),
            rule(Fact.LOAD_BEGAN, "checkpoint from", "loading (?:distributed )?checkpoint from"),
            rule(Fact.LOAD_ENDED, "successfully loaded checkpoint"),
            rule(
                    Fact.SAVE_SECONDS,
                    "Finished ",
                    "Finished (?:(?:blocking )?save |saving the checkpoint.*?)in " + NUMBER + " s"),
            rule(
                    Fact.LOAD_SECONDS,
                    "Finished ",
                    "Finished (?:load|restoring checkpoint|loading the checkpoint) in " + NUMBER + " s"),
            rule(Fact.LOAD_SECONDS, "/read/", "/jax/(?:orbax|checkpoint)/read/.*\\(time elapsed: " + NUMBER + " s")));

    private Clues() {}

    private static Keywords.Rule<Clue> rule(Clue meaning, String keyword) {
        return rule(meaning, keyword, "");
    }

    private static Keywords.Rule<Clue> rule(Clue meaning, String keyword, String pattern) {
        return Keywords.Rule.of(meaning, keyword, pattern);
    }
}
