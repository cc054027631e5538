package dev.cvs.training;

/** The number format in which a model trains. Not every framework or model has them all. */
public enum Precision {
    BF16,
    FP16,
    FP8,
    MXFP8,
    MXFP4
}
