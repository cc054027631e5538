package dev.cvs.inference.internal.serve;

import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.inference.internal.plan.JobShell;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.plan.ServerRecipe;
import dev.cvs.inference.internal.read.JsonRecords;
import dev.cvs.inference.internal.read.ServerLog;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.Optional;

/** What a benchmark client or lm-eval left behind: either a result or a failure. Its banner and tracebacks count for nothing. */
record ClientLog(Optional<JsonRecords.Item> result, Optional<Finding> failure) {
    /** Python's HTTP clients would send a request for a neighbouring node to the placement's proxy. */
    static Command command(ServerRecipe recipe, ServerPlacement placement, String script) {
        String direct = recipe.external()
                ? ""
                : "export no_proxy=" + Shell.quote(recipe.front(placement).host()) + "\",${no_proxy:-$NO_PROXY}\"\n";
        return JobShell.command(recipe.config(), direct + script);
    }

    static ClientLog read(String client, NodeWork.Transcript transcript) {
        ProcessStatus ending = transcript.ending();
        if (ending.state() != State.EXITED) {
            Finding finding = ending.finding().orElseThrow();
            return failed(ending.state() == State.TIMED_OUT ? finding.onNobody() : finding);
        }
        JsonRecords json = new JsonRecords();
        ServerLog before = new ServerLog();
        boolean inResult = false;
        for (LogLine line : transcript.lines()) {
            if (inResult) {
                json.accept(line);
            } else if (line.text().equals(JobShell.RESULT_MARK)) {
                inResult = true;
            } else {
                before.accept(line);
            }
        }
        if (!inResult) {
            return failed(Finding.error("client-failed", client + " " + ending.describe())
                    .shownBy(before.explain(false, false).line())
                    .on(ending.node()));
        }
        Optional<Finding> damage = ending.succeeded() ? json.finish() : Optional.empty();
        if (damage.isPresent() || json.items().size() != 1) {
            return failed(damage.orElse(Finding.error(
                                    "client-failed",
                                    client + " left " + json.items().size() + " results instead of one")
                            .shownBy(before.lastLine().orElse(null)))
                    .on(ending.node()));
        }
        return new ClientLog(Optional.of(json.items().get(0)), Optional.empty());
    }

    private static ClientLog failed(Finding finding) {
        return new ClientLog(Optional.empty(), Optional.of(finding));
    }
}
