package dev.cvs.inference.internal.read;

import dev.cvs.result.Finding;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Why a server ended. Where there are signs of several, the earlier constant is the better explanation. */
public enum Cause {
    GPU_FAULT(
            "gpu-fault",
            Kind.FAULT,
            "a GPU faulted",
            "Memory access fault by GPU|uncorrectable ECC|illegal memory access|GPU Hang|HW Exception"
                    + "|unspecified launch failure|uncorrectable NVLink"),
    GPU_BUSY(
            "gpu-busy",
            Kind.SETUP,
            "a GPU's memory was already in use",
            "Free memory on device.{0,200}less than desired|memory capacity is unbalanced"),
    OUT_OF_MEMORY(
            "out-of-memory",
            Kind.SIZING,
            "it ran out of memory",
            "out of memory|OutOfMemoryError|HSA_STATUS_ERROR_OUT_OF_RESOURCES"),
    KV_CACHE(
            "kv-cache",
            Kind.SIZING,
            "there is too little memory for the KV cache; check tensor_parallel and max_model_len",
            "To serve at least one request|No available memory for the cache blocks|can be stored in KV cache"
                    + "|Not enough memory\\. Please"),
    BAD_ARGUMENTS(
            "bad-arguments",
            Kind.SETUP,
            "it refused its arguments; check the sizes, max_model_len and server_args, or command",
            "unrecognized arguments|invalid choice|error: argument |error: invalid argument|arguments are required"
                    + "|validation errors? for \\w+Config|greater than the derived (max_model_len|context_length)"
                    + "|was removed in SGLang|assert self\\.total_num_(kv_)?heads %|AssertionError: \\d+ is not divisible by"),
    NO_GPU(
            "gpu-count",
            Kind.SETUP,
            "it found no GPU; check container.gpus",
            "No (CUDA|HIP) GPUs are available|Failed to infer device type|No accelerator \\(|Found no NVIDIA driver"),
    MODEL(
            "model-not-loaded",
            Kind.SETUP,
            "the model could not be loaded; check model and hf_token",
            "Cannot access gated repo|(GatedRepo|RepositoryNotFound|LocalEntryNotFound)Error|failed to load model"
                    + "|is not a local folder|Invalid repository ID"),
    PORT_IN_USE("port-in-use", Kind.SETUP, "its port is in use", "Address already in use|couldn't bind"),
    MISSING_TOOL(
            "missing-tool",
            Kind.SETUP,
            "a program or a library is missing",
            "command not found|: No module named|ImportError: |error while loading shared libraries"),
    KILLED("killed", Kind.FAULT, "it was killed", "(?!)"),
    CRASH("crash", Kind.FAULT, "it crashed", "Segmentation fault|Fatal Python error"),
    /** What a rank prints when another has gone. */
    PEER_LOST(
            "peer-lost",
            Kind.ECHO,
            "it lost contact with another rank",
            "NCCL error|nccl(Remote|System)Error|Connection (closed|reset) by peer|Dist(Backend|Network|Store)Error"
                    + "|Watchdog caught collective|Ray(Actor|Channel\\w*)Error|ActorDiedError"),
    EXITED("exited", Kind.ECHO, "it gave no reason", "(?!)");

    /** What a cause says about the node. */
    public enum Kind {
        /** It is evidence against the node. */
        FAULT,
        /** The model does not fit, which is the node's fault only if others like it cope. */
        SIZING,
        /** The server could not be tested. */
        SETUP,
        /** It may follow from trouble elsewhere. */
        ECHO
    }

    private final String code;
    private final Kind kind;
    private final String words;
    private final Pattern signs;

    Cause(String code, Kind kind, String words, String signs) {
        this.code = code;
        this.kind = kind;
        this.words = words;
        this.signs = Pattern.compile(signs, Pattern.CASE_INSENSITIVE);
    }

    static Optional<Cause> shownBy(String text) {
        return Stream.of(values())
                .filter(cause -> cause.signs.matcher(text).find())
                .findFirst();
    }

    public String code() {
        return code;
    }

    public Kind kind() {
        return kind;
    }

    /** The event is what became of the server, such as {@code the server exited with 1}. */
    public Finding finding(String event) {
        String message = event + ": " + words;
        return kind == Kind.SETUP ? Finding.error(code, message) : Finding.fail(code, message);
    }
}
