package dev.cvs.cli.internal.view;

import dev.cvs.result.Verdict;

/** The command's exit codes. */
public final class ExitCode {
    public static final int PASS = 0;
    public static final int FAIL = 1;
    public static final int USAGE = 2;
    public static final int ERROR = 3;
    public static final int INTERRUPTED = 130;

    private ExitCode() {}

    public static int of(Verdict verdict) {
        return switch (verdict) {
            case PASS -> PASS;
            case FAIL -> FAIL;
            case ERROR, SKIPPED -> ERROR;
        };
    }
}
