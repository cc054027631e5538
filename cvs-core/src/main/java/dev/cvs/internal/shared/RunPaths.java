package dev.cvs.internal.shared;

import dev.cvs.result.RunResult;
import java.nio.file.Files;
import java.nio.file.Path;

/** How people name a run. */
public final class RunPaths {
    private RunPaths() {}

    /** The run's folder, also if they gave the result document in it. */
    public static Path folderOf(Path run) {
        return run.endsWith(RunResult.FILE_NAME) && Files.isRegularFile(run) ? run.resolveSibling("") : run;
    }
}
