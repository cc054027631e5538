package dev.cvs.ssh.internal;

import dev.cvs.backend.Invocation;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A bash that stays open on a node and runs probes one at a time, each in a subshell with a process group of its own.
 * That saves a channel, a login shell and its start-up files for each probe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks only pass an outcome on.
final class ProbeShell implements ExecChannel.Receiver {
    private final String token = UUID.randomUUID().toString().replace("-", "");
    private final ProbeEndMarker stdoutEnd = new ProbeEndMarker(token);
    private final ProbeEndMarker stderrEnd = new ProbeEndMarker(token);
    private final AtomicBoolean busy = new AtomicBoolean();
    private final Executor helpers;
    private @Nullable ExecChannel channel;
    private volatile @Nullable Invocation current;
    private volatile boolean retired;

    ProbeShell(Executor helpers) {
        this.helpers = helpers;
    }

    /** After a timeout or a lost connection, what the shell prints can no longer be told apart, so it is replaced. */
    boolean isRetired() {
        return retired;
    }

    /** Starts the probe, unless the shell is busy with another. */
    boolean tryRun(HostConnection links, Invocation probe) throws IOException {
        if (!busy.compareAndSet(false, true)) {
            return false;
        }
        current = probe;
        try {
            ExecChannel shell = channel != null ? channel : start(links);
            probe.exit().whenComplete((code, failure) -> {
                if (failure != null) {
                    retired = true;
                    helpers.execute(shell::abandon);
                }
            });
            if (retired) {
                return false;
            }
            shell.send(probe.input());
            return true;
        } catch (IOException e) {
            retired = true;
            throw e;
        }
    }

    @Override
    public void stdout(byte[] bytes, int offset, int length) {
        Invocation probe = current;
        if (probe != null) {
            stdoutEnd.scan(bytes, offset, length, probe::stdout);
            finishIfOver(probe);
        }
    }

    @Override
    public void stderr(byte[] bytes, int offset, int length) {
        Invocation probe = current;
        if (probe != null) {
            stderrEnd.scan(bytes, offset, length, probe::stderr);
            finishIfOver(probe);
        }
    }

    private ExecChannel start(HostConnection links) throws IOException {
        ExecChannel shell = ExecChannel.open(links, this);
        channel = shell;
        shell.exit.whenComplete((code, failure) -> {
            retired = true;
            Invocation probe = current;
            if (probe != null && failure == null) {
                probe.exit().complete(code);
            } else if (probe != null) {
                probe.exit().completeExceptionally(failure);
            }
        });
        // The loop's own complaints, such as "Killed", go nowhere. Only a probe gets the real standard error.
        shell.exec(LoginShell.inFreshBash("set -m; exec 3>&2 2>/dev/null; while " + Invocation.READ_SCRIPT
                + "; do (set +m; eval \"$__cvs\") </dev/null 2>&3 3>&-; printf \"\\000%s%03d\" " + token
                + " $?; printf \"\\000%s000\" " + token + " >&3; done"));
        return shell;
    }

    private void finishIfOver(Invocation probe) {
        if (stdoutEnd.reached() && stderrEnd.reached()) {
            int code = stdoutEnd.reset();
            stderrEnd.reset();
            current = null;
            busy.set(false);
            probe.exit().complete(code);
        }
    }
}
