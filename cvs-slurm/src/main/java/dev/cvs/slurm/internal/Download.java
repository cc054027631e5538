package dev.cvs.slurm.internal;

import dev.cvs.Shell;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads files from one node, all in one request. */
final class Download extends FileScript {
    private final Deque<Path> targets;
    private @Nullable OutputStream file;

    private Download(Map<String, Path> files) {
        super(loading(
                "for file in " + Shell.join(List.copyOf(files.keySet()))
                        + "; do base64 -w 800 \"$file\" && echo || exit; done",
                new byte[0]));
        targets = new ArrayDeque<>(files.values());
    }

    static void run(AgentStep step, String node, Map<String, Path> files) throws IOException {
        Download download = new Download(files);
        step.send(AgentStep.Mode.FORWARD, Map.of(node, download), download.input());
        try {
            download.await();
        } finally {
            download.closeFile();
        }
        if (!download.targets.isEmpty()) {
            throw new IOException("the answer ended before the last file");
        }
    }

    /** A write of no bytes ends a file. */
    @Override
    public synchronized void stdout(byte[] bytes, int offset, int length) {
        super.stdout(bytes, offset, length);
        Path target = targets.peek();
        if (target == null || exit().isDone()) {
            return;
        }
        try {
            if (file == null) {
                file = new BufferedOutputStream(Files.newOutputStream(target), 1 << 16);
            }
            file.write(bytes, offset, length);
            if (length == 0) {
                closeFile();
                targets.remove();
            }
        } catch (IOException e) {
            exit().completeExceptionally(
                            e instanceof FileSystemException
                                    ? e
                                    : new FileSystemException(target.toString(), null, e.getMessage()));
        }
    }

    private synchronized void closeFile() throws IOException {
        OutputStream open = file;
        file = null;
        if (open != null) {
            open.close();
        }
    }
}
