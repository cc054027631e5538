package dev.cvs.jobs.internal.failure;

/** Why a job was lost, under one code for every job type. Where one line matches several, the first listed counts. */
public enum FailureCause {
    GPU_HANG("gpu-hang", "GPU hang", Weight.DECISIVE, Blame.HARDWARE),
    GPU_FAULT("gpu-fault", "GPU hardware fault", Weight.DECISIVE, Blame.HARDWARE),
    NIC_FAULT("nic-fault", "network adapter fault", Weight.DECISIVE, Blame.HARDWARE),
    GPU_NOT_READY(
            "gpu-fault", "the GPUs are not ready, as when the fabric manager is down", Weight.DECISIVE, Blame.HARDWARE),
    WRONG_RESULT(
            "silent-corruption",
            "a step gave another result when it was computed again",
            Weight.DECISIVE,
            Blame.HARDWARE),
    NODE_FAILURE("node-failure", "the scheduler lost the node", Weight.DECISIVE, Blame.HARDWARE),
    NO_GPU("no-gpu", "no usable GPU", Weight.DECISIVE, Blame.FIRST),
    GPU_BUSY("gpu-busy", "a GPU's memory was already in use", Weight.OWN, Blame.SET_UP),
    OUT_OF_MEMORY("out-of-memory", "out of memory", Weight.DECISIVE, Blame.FIRST),
    KV_CACHE("kv-cache", "there is too little memory for the KV cache", Weight.DECISIVE, Blame.FIRST),
    GATED_MODEL(
            "gated-model",
            "gated model: the Hugging Face token is missing or has no access",
            Weight.DECISIVE,
            Blame.NOBODY),
    /** It may have come from an earlier pipeline stage, or from another rank of the same layer. */
    LOCAL_NAN("not-finite", "NaN or infinity in a rank's own loss or gradients", Weight.DECISIVE, Blame.NOBODY),
    NAN_ABORT("not-finite", "training was aborted for a NaN or infinite loss", Weight.DECISIVE, Blame.NOBODY),
    OUT_OF_DATA("out-of-data", "the training data ran out", Weight.DECISIVE, Blame.NOBODY),
    BAD_ARGUMENTS("bad-arguments", "it refused its arguments", Weight.OWN, Blame.SET_UP),
    MODEL_NOT_LOADED("model-not-loaded", "the model could not be loaded", Weight.OWN, Blame.SET_UP),
    PORT_IN_USE("port-in-use", "its port is in use", Weight.OWN, Blame.SET_UP),
    MISSING_TOOL("missing-tool", "a program or a library is missing", Weight.OWN, Blame.SET_UP),
    COLLECTIVE_TIMEOUT("collective-timeout", "collective timeout", Weight.ECHO, Blame.NOBODY),
    PEER_LOST("peer-lost", "the connection to another rank was lost", Weight.ECHO, Blame.NOBODY),
    COLLECTIVE_ERROR("collective-error", "NCCL or RCCL error", Weight.ECHO, Blame.NOBODY),
    TIME_LIMIT("killed", "killed: it reached its time limit", Weight.ECHO, Blame.NOBODY),
    PREEMPTED("killed", "killed: pre-empted by the scheduler", Weight.ECHO, Blame.NOBODY),
    CANCELLED("killed", "killed: cancelled by the scheduler", Weight.ECHO, Blame.NOBODY),
    KILLED("killed", "killed by SIGKILL, as when the host runs out of memory", Weight.OWN, Blame.FIRST),
    SEGFAULT("segfault", "segmentation fault or bus error", Weight.OWN, Blame.FIRST),
    TERMINATED("killed", "killed by a signal from outside, such as SIGTERM", Weight.OWN, Blame.FIRST),
    GPU_ERROR("gpu-error", "GPU runtime error", Weight.OWN, Blame.FIRST),
    EXIT("exit-code", "a process failed", Weight.BARE, Blame.FIRST),
    EXCEPTION("crash", "crash", Weight.OWN, Blame.FIRST);

    /** How much a sign says about where the trouble began, from most to least. */
    enum Weight {
        /** It explains the failure, wherever in the log it stands. */
        DECISIVE,
        /** The process failed by itself, unless this came after an echo. */
        OWN,
        /** A process ended badly and nothing says why. */
        BARE,
        /** It is what ranks report when another has failed. */
        ECHO
    }

    /** Whether the node that shows a sign is at fault. */
    enum Blame {
        /** Always. */
        HARDWARE,
        /** If it was alone, or clearly first: what happens on every node is the job's own doing. */
        FIRST,
        /** Never: it comes of a key, an image or a mount. Programs outlive such lines, so they only explain an end. */
        SET_UP,
        NOBODY
    }

    public final String code;
    public final String words;
    final Weight weight;
    final Blame blame;

    FailureCause(String code, String words, Weight weight, Blame blame) {
        this.code = code;
        this.words = words;
        this.weight = weight;
        this.blame = blame;
    }

    /** Whether it says why the process itself failed, rather than only that it or another did. */
    public boolean isOwn() {
        return weight == Weight.DECISIVE || weight == Weight.OWN;
    }

    /** Whether it explains the failure, wherever in the log it stands. */
    public boolean isDecisive() {
        return weight == Weight.DECISIVE;
    }

    public boolean isEcho() {
        return weight == Weight.ECHO;
    }

    /** Whether the scheduler ended the job. */
    public boolean isScheduler() {
        return this == TIME_LIMIT || this == PREEMPTED || this == CANCELLED;
    }

    /** Whether the node that shows it could be at fault. */
    public boolean canBlame() {
        return blame == Blame.HARDWARE || blame == Blame.FIRST;
    }

    /** Whether it is a fault of the node, whatever else the log shows. */
    public boolean isHardware() {
        return blame == Blame.HARDWARE;
    }

    /** Whether it means that the nodes were not tested, rather than that they failed. */
    public boolean isSetUp() {
        return blame == Blame.SET_UP || this == GATED_MODEL;
    }

    /** What an exit code says, in Python's notation (-9) or the shell's (137). */
    public static FailureCause ofExitCode(int code) {
        return switch (code < 0 ? 128 - code : code) {
            case 137, 247 -> KILLED;
            case 135, 139, 245 -> SEGFAULT;
            case 129, 130, 143 -> TERMINATED;
            default -> EXIT;
        };
    }
}
