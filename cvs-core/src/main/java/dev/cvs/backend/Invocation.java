package dev.cvs.backend;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** One script on its way to one node. A {@link Transport} runs {@link #LOADER} under bash and feeds it the input. */
public interface Invocation {
    /**
     * A bash statement that reads the next script from standard input into {@code $__cvs}, and leaves what follows
     * unread. It fails on a script that was cut short, so half a script is never run.
     */
    String READ_SCRIPT = "read -r __cvs && LC_ALL=C IFS= read -r -N \"$__cvs\" __cvs";

    /** The bash program that runs an invocation. It has no single quote or newline, so any login shell can pass it on. */
    String LOADER = READ_SCRIPT + " && eval \"$__cvs\"";

    /** The loader's standard input: the script, then what the script reads. */
    byte[] input();

    /** Whether the script reads nothing and leaves nothing that holds its output, so a subshell of a lasting bash may run it. */
    boolean probe();

    /** Takes standard output. It never blocks. */
    void stdout(byte[] bytes, int offset, int length);

    /** Takes standard error. It never blocks. */
    void stderr(byte[] bytes, int offset, int length);

    /**
     * The transport completes this with the exit code after the last output, or with an {@link IOException} if the node
     * is lost. The caller cancels it when it stops waiting, and the transport then frees what it holds for it.
     */
    CompletableFuture<Integer> exit();
}
