package dev.cvs.slurm.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import dev.cvs.backend.Invocation;
import dev.cvs.internal.shared.Durations;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One of our own scripts that reads or writes files on a node. */
class FileScript implements Invocation {
    private static final Duration MAX_PAUSE = Duration.ofMinutes(10);
    private static final int MAX_COMPLAINT_LENGTH = 4096;

    private final CompletableFuture<Integer> exit = new CompletableFuture<>();
    private final ByteArrayOutputStream complaint = new ByteArrayOutputStream();
    private final byte[] input;
    private volatile boolean progressed;

    FileScript(byte[] input) {
        this.input = input;
    }

    /** What the loader must read to run the script with this standard input. */
    static byte[] loading(String script, byte[] stdin) {
        byte[] text = script.getBytes(UTF_8);
        return Bytes.concat((text.length + "\n").getBytes(UTF_8), text, stdin);
    }

    @Override
    public final byte[] input() {
        return input;
    }

    @Override
    public final boolean probe() {
        return false;
    }

    @Override
    public void stdout(byte[] bytes, int offset, int length) {
        progressed = true;
    }

    @Override
    public final void stderr(byte[] bytes, int offset, int length) {
        if (complaint.size() < MAX_COMPLAINT_LENGTH) {
            complaint.write(bytes, offset, length);
        }
    }

    @Override
    public final CompletableFuture<Integer> exit() {
        return exit;
    }

    /** Waits for it to succeed. If it fails, the first thing that it said is the cause, as {@code TOOL: FILE: REASON}. */
    final void await() throws IOException {
        try {
            while (!TransportWaits.endsWithin(exit, MAX_PAUSE)) {
                if (!progressed) {
                    throw new IOException("no progress for " + Durations.format(MAX_PAUSE));
                }
                progressed = false;
            }
            int code = TransportWaits.join(exit);
            if (code != 0) {
                String said = complaint.toString(UTF_8).lines().findFirst().orElse("exit code " + code);
                int reason = said.lastIndexOf(": ");
                throw new FileSystemException(
                        said.substring(0, Math.max(0, reason)),
                        null,
                        said.substring(reason + 1).strip());
            }
        } finally {
            exit.cancel(false);
        }
    }
}
