package dev.cvs.cli.internal.view;

import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import dev.cvs.internal.shared.Durations;
import dev.cvs.internal.shared.HostList;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.JobResult;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.Suite;
import java.time.Duration;
import java.util.List;

/** Shows a run's progress on standard error: one redrawn line for a person, plain lines for a log. */
public final class ProgressView implements RunListener {
    private static final Duration PLAIN_INTERVAL = Duration.ofSeconds(10);
    private static final Duration HEARTBEAT = Duration.ofMinutes(2);
    private static final String ERASE_LINE = "\r\033[K";

    private final Terminal terminal;
    private final Duration quiet;
    private final Stopwatch running = Stopwatch.createStarted();
    private List<String> titles = List.of();
    private String lastStatus = "";
    private Duration lastShown = Duration.ZERO;

    public ProgressView(Terminal terminal) {
        this(terminal, Duration.ZERO);
    }

    private ProgressView(Terminal terminal, Duration quiet) {
        this.terminal = terminal;
        this.quiet = quiet;
    }

    /** Says nothing of a run that is over within seconds. */
    public static ProgressView forLongRuns(Terminal terminal) {
        return new ProgressView(terminal, PLAIN_INTERVAL);
    }

    @Override
    public void runStarted(Suite suite) {
        titles = suite.jobs().stream().map(JobSpec::title).toList();
    }

    @Override
    public void jobStarted(JobSpec job, List<String> nodes) {
        lastStatus = "";
        lastShown = Duration.ZERO;
        show(job.title(), "started on " + HostList.fold(nodes), false);
    }

    @Override
    public void jobPolled(JobSpec job, String status, Duration elapsed) {
        Duration pause = status.equals(lastStatus) ? HEARTBEAT : PLAIN_INTERVAL;
        if (terminal.live() || elapsed.minus(lastShown).compareTo(pause) >= 0) {
            lastStatus = status;
            lastShown = elapsed;
            show(job.title(), Durations.format(Duration.ofSeconds(elapsed.toSeconds())) + "  " + status, false);
        }
    }

    @Override
    public void jobFinished(JobResult result) {
        show(result.title(), result.verdict() + " in " + ReportText.time(result.seconds()), true);
    }

    private void show(String title, String text, boolean lasting) {
        if (running.elapsed().compareTo(quiet) < 0) {
            return;
        }
        String line =
                Terminal.harmless("[" + (titles.indexOf(title) + 1) + "/" + titles.size() + "] " + title + ": " + text);
        if (terminal.live() && !lasting) {
            terminal.err().print(ERASE_LINE + Ascii.truncate(line, terminal.width() - 1, "..."));
            terminal.err().flush();
        } else {
            terminal.err().println((terminal.live() ? ERASE_LINE : "") + line);
        }
    }
}
