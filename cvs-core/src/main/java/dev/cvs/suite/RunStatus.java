package dev.cvs.suite;

import dev.cvs.ConfigException;
import dev.cvs.internal.engine.ProgressFile;
import dev.cvs.internal.shared.RunPaths;
import dev.cvs.result.RunResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;

/**
 * What the run in a folder is doing, as {@code cvs status} shows it.
 *
 * @param state whether it has a runner
 * @param result as it was last saved
 * @param job the job that is running, or was when the runner died
 */
public record RunStatus(State state, RunResult result, Optional<Job> job) {

    /** Where a run stands. */
    public enum State {
        /** A runner is at work. */
        RUNNING,
        /** It is complete. */
        FINISHED,
        /** It was ended on request, and can be resumed. */
        INTERRUPTED,
        /** Its runner has died. Its processes may still be on the nodes, so resume it or stop it. */
        DEAD
    }

    /**
     * A job that has begun.
     *
     * @param title its name and labels
     * @param number its place in the suite, from 1
     * @param of how many jobs the suite has
     * @param began when it began
     * @param status its own words, such as {@code step 40/100}
     */
    public record Job(String title, int number, int of, Instant began, String status) {}

    /**
     * Looks at a run folder, or at that of its result document, and changes nothing. From another machine, this takes a file system whose locks are shared.
     *
     * @throws ConfigException if the folder holds no run
     */
    public static RunStatus of(Path run) {
        Path folder = RunPaths.folderOf(run);
        // In this order, a run that ends meanwhile is not taken for dead.
        boolean live = Files.isDirectory(folder) && ProgressFile.isLive(folder);
        RunResult result = RunResult.read(folder);
        State state = result.complete()
                ? State.FINISHED
                : live ? State.RUNNING : result.cancelled() ? State.INTERRUPTED : State.DEAD;
        return new RunStatus(
                state,
                result,
                ProgressFile.read(folder).filter(unused -> state == State.RUNNING || state == State.DEAD));
    }
}
