package dev.cvs.training.internal.read;

import org.jspecify.annotations.Nullable;

/** What one step line says. A {@link LineFormat} fills it in. */
final class StepLine {
    /** The values that mean the same in every framework. */
    enum Field {
        LOSS,
        GRAD_NORM,
        SECONDS,
        TFLOPS,
        TOKENS,
        MEMORY_GIB,
        MEMORY_PERCENT,
        GLOBAL_BATCH,
        PLANNED,
        SKIPPED,
        NAN_STEPS,
        LOSS_SCALE
    }

    /** What kind of line it is. */
    enum Kind {
        /** A training step of a framework whose first step is 1. */
        FROM_ONE,
        /** A training step of a framework whose first step is 0. */
        FROM_ZERO,
        /** A training step of a framework that counts from 0 if it has logged that step, and otherwise from 1. */
        FROM_FIRST,
        /** An evaluation after this step. */
        EVALUATION,
        /** A line that was cut or overwritten. It can fail a run, but does not count as a step. */
        TORN
    }

    private static final int FIELDS = Field.values().length;

    final long number;
    Kind kind;

    private final double[] values = new double[FIELDS];
    private int present;
    private @Nullable String flaw;

    StepLine(long number, Kind kind) {
        this.number = number;
        this.kind = kind;
    }

    boolean has(Field field) {
        return (present & bit(field)) != 0;
    }

    /** The value, or 0 if the line has none. */
    @SuppressWarnings("EnumOrdinal") // An EnumMap would box a dozen values for every line of a log.
    double get(Field field) {
        return values[field.ordinal()];
    }

    @SuppressWarnings("EnumOrdinal")
    void set(Field field, double value) {
        values[field.ordinal()] = value;
        present |= bit(field);
    }

    void remove(Field field) {
        set(field, 0);
        present &= ~bit(field);
    }

    /** Whether it lacks a value that the other line has. */
    boolean saysLessThan(StepLine other) {
        return (other.present & ~present & ~bit(Field.LOSS)) != 0;
    }

    /** Notes, in words, that the line shows a NaN or an infinity. */
    void noteFlaw(String words) {
        if (flaw == null) {
            flaw = words;
        }
    }

    @Nullable
    String flaw() {
        return flaw;
    }

    @SuppressWarnings("EnumOrdinal")
    private static int bit(Field field) {
        return 1 << field.ordinal();
    }
}
