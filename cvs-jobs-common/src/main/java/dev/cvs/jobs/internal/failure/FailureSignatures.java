package dev.cvs.jobs.internal.failure;

import static dev.cvs.jobs.internal.KeywordMatcher.Rule.rule;
import static dev.cvs.jobs.internal.failure.FailureCause.BAD_ARGUMENTS;
import static dev.cvs.jobs.internal.failure.FailureCause.CANCELLED;
import static dev.cvs.jobs.internal.failure.FailureCause.COLLECTIVE_ERROR;
import static dev.cvs.jobs.internal.failure.FailureCause.COLLECTIVE_TIMEOUT;
import static dev.cvs.jobs.internal.failure.FailureCause.EXCEPTION;
import static dev.cvs.jobs.internal.failure.FailureCause.EXIT;
import static dev.cvs.jobs.internal.failure.FailureCause.GATED_MODEL;
import static dev.cvs.jobs.internal.failure.FailureCause.GPU_BUSY;
import static dev.cvs.jobs.internal.failure.FailureCause.GPU_ERROR;
import static dev.cvs.jobs.internal.failure.FailureCause.GPU_FAULT;
import static dev.cvs.jobs.internal.failure.FailureCause.GPU_HANG;
import static dev.cvs.jobs.internal.failure.FailureCause.GPU_NOT_READY;
import static dev.cvs.jobs.internal.failure.FailureCause.KILLED;
import static dev.cvs.jobs.internal.failure.FailureCause.KV_CACHE;
import static dev.cvs.jobs.internal.failure.FailureCause.LOCAL_NAN;
import static dev.cvs.jobs.internal.failure.FailureCause.MISSING_TOOL;
import static dev.cvs.jobs.internal.failure.FailureCause.MODEL_NOT_LOADED;
import static dev.cvs.jobs.internal.failure.FailureCause.NAN_ABORT;
import static dev.cvs.jobs.internal.failure.FailureCause.NIC_FAULT;
import static dev.cvs.jobs.internal.failure.FailureCause.NODE_FAILURE;
import static dev.cvs.jobs.internal.failure.FailureCause.NO_GPU;
import static dev.cvs.jobs.internal.failure.FailureCause.OUT_OF_DATA;
import static dev.cvs.jobs.internal.failure.FailureCause.OUT_OF_MEMORY;
import static dev.cvs.jobs.internal.failure.FailureCause.PEER_LOST;
import static dev.cvs.jobs.internal.failure.FailureCause.PORT_IN_USE;
import static dev.cvs.jobs.internal.failure.FailureCause.PREEMPTED;
import static dev.cvs.jobs.internal.failure.FailureCause.SEGFAULT;
import static dev.cvs.jobs.internal.failure.FailureCause.TERMINATED;
import static dev.cvs.jobs.internal.failure.FailureCause.TIME_LIMIT;
import static dev.cvs.jobs.internal.failure.FailureCause.WRONG_RESULT;

import com.google.common.collect.ImmutableList;
import dev.cvs.jobs.internal.KeywordMatcher;
import dev.cvs.jobs.internal.KeywordMatcher.Rule;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;

/** The text by which each {@link FailureCause} is known, whatever program printed it. */
public final class FailureSignatures {
    /** What a line says that helps to understand a failure, but is none. */
    enum Context {
        /** The next exception is one that Python only mentions. */
        EXCEPTION_IGNORED,
        /** Group 1 is an error in the words of a launcher or a parser. It explains an exit, but may also be harmless. */
        COMPLAINT,
        /** Group 1 is a warning of NCCL or RCCL. The error that follows it says much less. */
        LIBRARY_WARNING,
        /** Group 1 is the address of a peer that did not answer an RDMA request, however often it was sent. */
        PEER,
        /** Group 1 is a host, and group 2 its address. */
        ADDRESS,
        /** The start of torchrun's account of the rank that failed first. */
        ROOT_CAUSE
    }

    /** Group 1 is the exception's name. */
    private static final String RAISED = "^((?:\\w++\\.){0,12}+[A-Z]\\w*(?:Error|Exception))(?::|\\s*$)";

    private static final String CODE = "(-?\\d{1,3})\\b";

    /** It makes an exception the echo of another process's end. */
    private static final Pattern ABOUT_A_PEER = Pattern.compile(
            "Connection (?:closed|reset) by (?:remote )?peer|Broken pipe|Dist(?:Network|Store|Backend)Error|Socket Timeout"
                    + "|Rendezvous\\w*Error|gloo/transport|remote process exited|[Cc]oordination service"
                    + "|Ray(?:Actor|Channel\\w*)Error|ActorDiedError");

    /** A reader that has rules of its own adds them to these, so that a line is searched once. */
    public static final ImmutableList<Rule<Enum<?>>> RULES = ImmutableList.of(
            rule(GPU_HANG, "GPU Hang"),
            rule(GPU_FAULT, "HW Exception by GPU"),
            rule(GPU_FAULT, "GPU Reset"),
            rule(GPU_FAULT, "ncorrectable ", "[Uu]ncorrectable (?:ECC |NVLink )?error(?!s| count)"),
            rule(GPU_FAULT, "fallen off the bus"),
            rule(NIC_FAULT, "local work queue catastrophic error"),
            rule(GPU_NOT_READY, "system not yet initialized", "(?:failure|Error)\\b.{0,80}system not yet initialized"),
            rule(WRONG_RESULT, "First rerun: ", "First rerun: unexpected result is not reproducible"),
            rule(NODE_FAILURE, "Node failure on "),
            rule(NO_GPU, "No visible GPU devices"),
            rule(NO_GPU, "HIP_ERROR_NoDevice"),
            rule(NO_GPU, "GPUs are available", "No (?:HIP|CUDA) GPUs are available"),
            rule(NO_GPU, "Failed to infer device type"),
            rule(NO_GPU, "No accelerator ("),
            rule(NO_GPU, "Found no NVIDIA driver"),
            rule(GPU_BUSY, "Free memory on device", "Free memory on device.{0,200}less than desired"),
            rule(GPU_BUSY, "memory capacity is unbalanced"),
            rule(OUT_OF_MEMORY, "OutOfMemoryError", "OutOfMemoryError(?::|\\s*$)"),
            rule(OUT_OF_MEMORY, "out of memory", "(?:CUDA|HIP|Cuda)(?: error:| failure(?: \\d+)?)? '?out of memory"),
            rule(OUT_OF_MEMORY, "RESOURCE_EXHAUSTED"),
            rule(OUT_OF_MEMORY, "HSA_STATUS_ERROR_OUT_OF_RESOURCES"),
            rule(OUT_OF_MEMORY, "std::bad_alloc"),
            rule(OUT_OF_MEMORY, "can't allocate memory"),
            rule(OUT_OF_MEMORY, "Detected ", "Detected \\d+ oom[-_]kill event"),
            rule(OUT_OF_MEMORY, ": Out Of Memory"),
            rule(OUT_OF_MEMORY, "failed: out of memory"),
            rule(KV_CACHE, "To serve at least one request"),
            rule(KV_CACHE, "No available memory for the cache blocks"),
            rule(KV_CACHE, "can be stored in KV cache"),
            rule(KV_CACHE, "Not enough memory. Please"),
            rule(GATED_MODEL, "GatedRepoError:"),
            rule(GATED_MODEL, "trying to access a gated repo"),
            rule(GATED_MODEL, "Cannot access gated repo"),
            rule(MODEL_NOT_LOADED, "NotFoundError", "(?:Repository|LocalEntry)NotFoundError"),
            rule(MODEL_NOT_LOADED, "to load model", "[Ff]ailed to load model"),
            rule(MODEL_NOT_LOADED, "is not a local folder"),
            rule(MODEL_NOT_LOADED, "Invalid repository ID"),
            rule(BAD_ARGUMENTS, "unrecognized arguments"),
            rule(BAD_ARGUMENTS, "invalid choice"),
            rule(BAD_ARGUMENTS, "argument", "error: (?:argument |invalid argument)|arguments are required"),
            rule(BAD_ARGUMENTS, "validation error", "validation errors? for \\w+Config"),
            rule(BAD_ARGUMENTS, "greater than the derived", "the derived (?:max_model_len|context_length)"),
            rule(BAD_ARGUMENTS, "was removed in SGLang"),
            rule(BAD_ARGUMENTS, "assert self.total_num_", "total_num_(?:kv_)?heads %"),
            rule(BAD_ARGUMENTS, "is not divisible by", "AssertionError: \\d+ is not divisible by"),
            rule(PORT_IN_USE, "ddress already in use"),
            rule(PORT_IN_USE, "couldn't bind"),
            rule(MISSING_TOOL, "command not found"),
            rule(MISSING_TOOL, ": No module named"),
            rule(MISSING_TOOL, "ImportError: "),
            rule(MISSING_TOOL, "error while loading shared libraries"),
            rule(LOCAL_NAN, " in local ", "found (?:NaN|Inf) in local (?:forward loss|grad norm)"),
            rule(NAN_ABORT, "Aborting training due to", "Aborting training due to (?i:NaN|Inf)"),
            rule(NAN_ABORT, "Loss is not finite"),
            rule(OUT_OF_DATA, "Ran out of data"),
            rule(OUT_OF_DATA, "You may have run out of training data"),
            rule(COLLECTIVE_TIMEOUT, "Watchdog caught collective"),
            rule(COLLECTIVE_TIMEOUT, "due to a collective timeout"),
            rule(COLLECTIVE_TIMEOUT, "watchdog got stuck"),
            rule(COLLECTIVE_TIMEOUT, "NCCL timeout", "NCCL timeout(?!\\s*(?:[:=]|is|of|to|set to)\\s*\\d)"),
            rule(COLLECTIVE_TIMEOUT, "Timed out waiting", "Timed out waiting \\d+ms for (?:recv|send)"),
            rule(COLLECTIVE_TIMEOUT, "Barrier timed out"),
            rule(PEER_LOST, "ncclRemoteError"),
            rule(PEER_LOST, "CoordinationServiceError"),
            rule(PEER_LOST, "JAX distributed service detected fatal errors"),
            rule(COLLECTIVE_ERROR, "NCCL ERROR"),
            rule(COLLECTIVE_ERROR, "NCCL error", "NCCL error(?::| in:)"),
            rule(COLLECTIVE_ERROR, "NCCL communicator was aborted"),
            rule(COLLECTIVE_ERROR, "ncclSystemError"),
            rule(COLLECTIVE_ERROR, "Test NCCL failure"),
            rule(COLLECTIVE_TIMEOUT, "Test timeout"),
            rule(TIME_LIMIT, "DUE TO TIME LIMIT"),
            rule(PREEMPTED, "DUE TO PREEMPTION"),
            rule(CANCELLED, "CANCELLED AT"),
            rule(KILLED, "Killed", "(?:^|: +\\d+ |tasks? [-,\\d]+: )Killed(?: {2}|\\s*$)"),
            rule(SEGFAULT, "Segmentation fault"),
            rule(SEGFAULT, "Bus error"),
            rule(SEGFAULT, "SIGSEGV", "\\(SIGSEGV\\)|SIGSEGV (?:received|\\(@)|(?:signal|with|by) SIGSEGV|^SIGSEGV"),
            rule(TERMINATED, "death signal"),
            rule(TERMINATED, "got signal: "),
            rule(TERMINATED, "received SIGTERM"),
            rule(TERMINATED, "KeyboardInterrupt", "KeyboardInterrupt\\s*$"),
            rule(GPU_ERROR, " error: ", "(?:Error:|exception:|what\\(\\):) +(?:CUDA|HIP) error: "),
            rule(GPU_ERROR, "Memory access fault by GPU"),
            rule(GPU_ERROR, "an illegal memory access was encountered"),
            rule(GPU_ERROR, "unspecified launch failure"),
            rule(GPU_ERROR, "CUDA_ERROR_CONTAINED"),
            rule(GPU_ERROR, " failure", "Test (?:CUDA|HIP) failure"),
            rule(EXIT, "failed (exitcode", "failed \\(exitcode: " + CODE + "\\) local_rank: (\\d{1,6})"),
            rule(EXIT, "exits with return code", "exits with return code = " + CODE),
            rule(EXIT, "exited with code", "(?:torchrun|launcher) exited with code " + CODE),
            rule(EXIT, "Exited with exit code", "Exited with exit code " + CODE),
            rule(EXIT, "crashed due to signal"),
            rule(EXIT, "ChildFailedError", "ChildFailedError(?::|\\s*$)"),
            rule(EXIT, "returned non-zero exit status", "'--local.rank.*returned non-zero exit status " + CODE),
            rule(EXIT, "Fatal Python error:"),
            rule(EXIT, "core dumped"),
            rule(EXIT, "JaxStackTrace"),
            rule(EXIT, "terminate called after throwing"),
            rule(EXIT, "MPI_ABORT was invoked"),
            rule(EXIT, "mpirun noticed that process rank"),
            rule(EXIT, "exited with non-zero status"),
            rule(EXIT, "exited on signal"),
            rule(EXIT, "exited with exit code", "(?:ssh|clush: \\S+) exited with exit code " + CODE),
            rule(EXIT, "Test failure"),
            rule(EXIT, "ORTE does not know how to route"),
            rule(EXIT, "TE was unable to reliably start"),
            rule(EXIT, "TE has lost communication"),
            rule(EXIT, "srun: error: ", "srun: error: (?:\\S+: tasks? |Task launch|Unable to|Application launch)"),
            rule(EXCEPTION, "Error:", RAISED),
            rule(EXCEPTION, "AssertionError", RAISED),
            rule(EXCEPTION, "ImplementedError", RAISED),
            rule(EXCEPTION, "MemoryError", RAISED),
            rule(EXCEPTION, "TimeoutError", RAISED),
            rule(EXCEPTION, "ClosedError", RAISED),
            rule(EXCEPTION, "Exception:", "^((?:\\w++\\.){0,12}+\\w*Exception):"),
            rule(Context.LIBRARY_WARNING, "NCCL WARN ", "NCCL WARN (.+)"),
            rule(
                    Context.PEER,
                    "completion from peer ",
                    "completion from peer ([\\w.:]+?)(?:%\\w+)?<\\d+> with (?:status|error)[= ]\\D{0,40}12\\b"),
            rule(
                    Context.ADDRESS,
                    "Bootstrap",
                    "([\\w.-]+):\\d+:\\d+ \\[\\d+] NCCL INFO Bootstrap ?: Using [^:\\s]+:([\\w.:]+?)(?:%\\w+)?<"),
            rule(Context.EXCEPTION_IGNORED, "Exception ignored "),
            rule(Context.COMPLAINT, "[ERROR]", "\\[ERROR] (.+)"),
            rule(Context.COMPLAINT, ": error: ", "\\.py: error: (.+)"),
            rule(Context.COMPLAINT, "Unrecognized option", "(Unrecognized options?: [^\\u2502]+)"),
            rule(Context.COMPLAINT, "CONFIG ERROR: ", "CONFIG ERROR: (.+)"),
            rule(Context.ROOT_CAUSE, "Root Cause (first observed failure)"));

    static final KeywordMatcher<Enum<?>> MATCHER = new KeywordMatcher<>(RULES);

    private FailureSignatures() {}

    /** What one line shows by itself. */
    public static Optional<FailureCause> causeOf(String line) {
        return MATCHER.find(line).stream()
                .map(KeywordMatcher.Hit::meaning)
                .filter(FailureCause.class::isInstance)
                .map(FailureCause.class::cast)
                .map(cause -> cause == EXCEPTION && isAboutAPeer(line) ? PEER_LOST : cause)
                .min(Comparator.naturalOrder());
    }

    static boolean isAboutAPeer(String line) {
        return ABOUT_A_PEER.matcher(line).find();
    }
}
