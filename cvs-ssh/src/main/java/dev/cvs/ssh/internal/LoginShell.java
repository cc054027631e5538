package dev.cvs.ssh.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Bytes;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * How to get a bash program run on one host. sshd gives each command to the login shell, which may be csh or fish, so
 * that starts a bash. Once the first command has shown that it is bash itself, the second one is saved.
 */
final class LoginShell {
    // A program's output begins with an announcement, and whatever comes before that, like this, is dropped.
    private static final String ASK = "printf \"\\000login %s\\000\" \"${SHELL##*/}\"; ";
    private static final byte[] ANSWER = "\0login bash\0".getBytes(US_ASCII);
    /** Options or functions from a login script would change what the program does. */
    private static final String IS_SPOILED =
            "[ \"$-\" != hBc ] || [ -z \"$BASH_VERSION\" ] || compgen -A function >/dev/null";

    private static final int MAX_BYTES_SEARCHED = 4096;

    private volatile boolean bash;
    private final AtomicInteger searched = new AtomicInteger();

    /**
     * A line that every login shell understands, for a program with no single quote or newline. Under sshd, a bash that
     * replaces the login shell would read .bashrc again unless it is told not to.
     */
    static String inFreshBash(String program) {
        return "exec bash --norc -c '" + program + "'";
    }

    String lineFor(String program) {
        return bash
                ? "if " + IS_SPOILED + "; then " + inFreshBash(program) + "; fi; " + program
                : inFreshBash(ASK + program);
    }

    /** Looks for the answer in the first output. Missing it only costs speed. */
    void learnFrom(byte[] bytes, int offset, int length) {
        if (!bash && searched.get() < MAX_BYTES_SEARCHED) {
            searched.addAndGet(length);
            bash = Bytes.indexOf(Arrays.copyOfRange(bytes, offset, offset + length), ANSWER) >= 0;
        }
    }
}
