package dev.cvs.training.internal.crash;

/** Something harmless that a framework says about its run. */
public enum Fact implements Clue {
    /** Group 1 is the value, here and down to {@link #RESERVED_MIB}. */
    PLANNED,
    /** With a second group, the first counts tokens and the second is the length of a sequence. */
    GLOBAL_BATCH,
    SEQUENCE_LENGTH,
    /** The product of the numbers in group 1. */
    GPUS,
    SAVE_SECONDS,
    LOAD_SECONDS,
    RESERVED_MIB,
    /** Groups 1 and 2 are GiB and percent. */
    MEMORY,
    /** Groups 1 and 2 are the name and value of one of Megatron's arguments. */
    ARGUMENT,
    STARTED,
    DONE,
    SAVE_BEGAN,
    SAVE_ENDED,
    LOAD_BEGAN,
    LOAD_ENDED,
    /** The next exception is one that Python only mentions. */
    EXCEPTION_IGNORED,
    /** Group 1 is an error in the words of a launcher or a parser. It explains an exit, but may also be harmless. */
    COMPLAINT,
    /** The start of torchrun's account of the rank that failed first. */
    ROOT_CAUSE
}
