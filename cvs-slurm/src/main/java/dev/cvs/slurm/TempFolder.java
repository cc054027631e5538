package dev.cvs.slurm;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A private folder on the runner, removed when it is closed. Links in it are not followed. */
final class TempFolder implements Closeable {
    final Path folder;

    TempFolder() throws IOException {
        folder = Files.createTempDirectory("cvs-slurm");
    }

    @Override
    public void close() throws IOException {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
