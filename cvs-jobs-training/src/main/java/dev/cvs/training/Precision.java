package dev.cvs.training;

/** The number format in which a model trains. Not every framework or model has them all. */
public enum Precision {
    /** 16 bits, with the range of a 32-bit float. */
    BF16,
    /** IEEE half precision, with loss scaling. */
    FP16,
    /** 8 bits, with a scale for each tensor. */
    FP8,
    /** 8 bits, with a scale for each block. */
    MXFP8,
    /** 4 bits, with a scale for each block. */
    MXFP4
}
