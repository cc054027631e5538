package dev.cvs.inference.internal.serve;

import com.google.common.collect.ImmutableMap;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.inference.internal.plan.ServerRole;
import dev.cvs.inference.internal.read.Cause;
import dev.cvs.inference.internal.read.ServerLog;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.Optional;

/** One process of a server, and what it says about the server's end. */
final class ServerProcess {
    private static final ImmutableMap<Integer, String> SIGNALS = ImmutableMap.of(
            129, "SIGHUP", 130, "SIGINT", 132, "SIGILL", 134, "SIGABRT", 135, "SIGBUS", 137, "SIGKILL", 139, "SIGSEGV",
            143, "SIGTERM");

    final String node;
    final ServerLog log = new ServerLog();
    private final ServerRole role;
    private boolean bannerSeen;
    private Optional<ProcessStatus> ending = Optional.empty();

    ServerProcess(ServerRole role, String node) {
        this.role = role;
        this.node = node;
    }

    void observe(ProcessStatus status) {
        for (LogLine line : status.lines()) {
            log.accept(line);
            bannerSeen |= role.banner().filter(line.text()::contains).isPresent();
        }
        if (status.ended() && ending.isEmpty()) {
            ending = Optional.of(status);
        }
    }

    boolean awaitsBanner() {
        return role.banner().isPresent() && !bannerSeen;
    }

    boolean down() {
        return ending.isPresent() || log.dead();
    }

    /** If it did not end by itself: its node was lost, or the job's time is up. */
    Optional<Finding> interruption() {
        return ending.filter(status -> status.state() != State.EXITED)
                .flatMap(ProcessStatus::finding)
                .map(finding -> finding.code().equals(Finding.TIMEOUT) ? finding.onNobody() : finding);
    }

    ServerLog.Clue clue() {
        ServerLog.Clue clue = log.explain(SIGNALS.containsKey(exitCode()), "SIGABRT".equals(SIGNALS.get(exitCode())));
        boolean missing = exitCode() == 126 || exitCode() == 127;
        return missing ? new ServerLog.Clue(Cause.MISSING_TOOL, log.lastLine().orElse(null)) : clue;
    }

    /** Says what happened, naming nobody yet. */
    Finding death(boolean wasReady) {
        String who = "the " + role.name() + " on " + node + " ";
        String when = wasReady ? "" : " before it was ready";
        if (exitCode() == 0 && !wasReady && clue().cause() == Cause.EXITED) {
            return Finding.error("exited", who + "exited with 0" + when + "; it must stay in the foreground")
                    .shownBy(clue().line());
        }
        String signal = SIGNALS.containsKey(exitCode()) ? " (" + SIGNALS.get(exitCode()) + ")" : "";
        String how = ending.map(status -> status.describe() + signal).orElse("failed");
        return clue().cause().finding(who + how + when).shownBy(clue().line());
    }

    private int exitCode() {
        return ending.map(status -> status.exitCode().orElse(-1)).orElse(-1);
    }
}
