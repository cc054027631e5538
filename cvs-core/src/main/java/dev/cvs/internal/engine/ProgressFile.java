package dev.cvs.internal.engine;

import dev.cvs.RunClock;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.RunProgress;
import dev.cvs.suite.RunStatus;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Keeps what a run is doing in its folder, for another process to look at. It writes only when there is news. */
public final class ProgressFile implements RunListener {

    private static final Duration PAUSE = Duration.ofSeconds(2);

    private final StateFolder state;
    private final RunClock clock;
    private RunStatus.Job shown = new RunStatus.Job("", 0, 0, Instant.EPOCH, "");
    private Instant shownAt = Instant.EPOCH;

    ProgressFile(StateFolder state, RunClock clock) {
        this.state = state;
        this.clock = clock;
    }

    public static Optional<RunStatus.Job> read(Path runFolder) {
        return StateFolder.progress(runFolder);
    }

    public static boolean isLive(Path runFolder) {
        return StateFolder.isHeld(runFolder);
    }

    @Override
    public void progressed(RunProgress progress) {
        int number = progress.finished().size() + 1;
        Instant now = clock.now();
        boolean news = number != shown.number()
                || (!progress.status().equals(shown.status()) && now.isAfter(shownAt.plus(PAUSE)));
        if (news && progress.job().isPresent()) {
            Instant began = number == shown.number() ? shown.began() : now;
            shown = new RunStatus.Job(
                    progress.job().get().title(), number, progress.jobCount(), began, progress.status());
            shownAt = now;
            state.show(shown);
        }
    }
}
