package dev.cvs.cli.internal;

import dev.cvs.result.Verdict;

/** The command's exit codes. */
final class ExitCode {
    static final int PASS = 0;
    static final int FAIL = 1;
    static final int USAGE = 2;
    static final int ERROR = 3;
    static final int INTERRUPTED = 130;

    private ExitCode() {}

    static int of(Verdict verdict) {
        return switch (verdict) {
            case PASS -> PASS;
            case FAIL -> FAIL;
            case ERROR, SKIPPED -> ERROR;
        };
    }
}
