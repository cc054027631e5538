package dev.cvs.inference.internal.serve;

import com.google.common.collect.ImmutableMap;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.inference.internal.plan.ServerRole;
import dev.cvs.inference.internal.read.ServerLog;
import dev.cvs.jobs.internal.failure.FailureCause;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.jobs.internal.failure.FailureOrigin;
import dev.cvs.jobs.internal.failure.FailureSigns;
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

    ServerLog.Ending why() {
        ServerLog.Ending why = log.explain(SIGNALS.containsKey(exitCode()), "SIGABRT".equals(SIGNALS.get(exitCode())));
        if (why.cause() == FailureCause.KILLED && FailureCause.ofExitCode(exitCode()) == FailureCause.SEGFAULT) {
            return new ServerLog.Ending(FailureCause.SEGFAULT, why.line());
        }
        boolean missing = exitCode() == 126 || exitCode() == 127;
        return missing
                ? new ServerLog.Ending(FailureCause.MISSING_TOOL, log.lastLine().orElse(null))
                : why;
    }

    /**
     * Its end, as it counts against its node. The first node reports the failure of any rank as its own crash, Ray relays
     * its workers' lines with their address, and an exit without a reason may follow from trouble elsewhere.
     */
    FailureEvidence evidence(boolean head) {
        ServerLog.Ending why = why();
        LogLine line = why.line();
        boolean relayed = why.cause() != FailureCause.KILLED
                && line != null
                && line.text().contains(", ip=");
        FailureCause cause = switch (why.cause()) {
            case EXCEPTION -> head ? FailureCause.PEER_LOST : FailureCause.EXIT;
            case EXIT -> FailureCause.PEER_LOST;
            default -> why.cause();
        };
        FailureOrigin origin = relayed ? FailureOrigin.UNKNOWN : FailureOrigin.UNKNOWN.on(node, 0);
        return new FailureEvidence(cause, "", Optional.ofNullable(line), origin, FailureSigns.UNTIMED);
    }

    /** Says what happened, naming nobody yet. */
    Finding death(boolean wasReady) {
        String who = "the " + role.name() + " on " + node + " ";
        String when = wasReady ? "" : " before it was ready";
        if (exitCode() == 0 && !wasReady && why().cause() == FailureCause.EXIT) {
            return Finding.error(
                            FailureCause.EXIT.code, who + "exited with 0" + when + "; it must stay in the foreground")
                    .shownBy(why().line());
        }
        String signal = SIGNALS.containsKey(exitCode()) ? " (" + SIGNALS.get(exitCode()) + ")" : "";
        String how = ending.map(status -> status.describe() + signal).orElse("failed");
        return why().finding(who + how + when);
    }

    private int exitCode() {
        return ending.map(status -> status.exitCode().orElse(-1)).orElse(-1);
    }
}
