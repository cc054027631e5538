package dev.cvs.inference.internal.serve;

import dev.cvs.cluster.Orchestrator;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.inference.internal.plan.ServerRecipe;
import dev.cvs.internal.shared.Durations;
import dev.cvs.job.JobContext;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.time.Instant;

/** What the parts of one job share. */
record ServingContext(JobContext context, ServerRecipe recipe, Clients clients, ServingResults results) {
    /** The longest wait for a handful of plain requests. */
    static final Duration CALLS_TIMEOUT = Duration.ofMinutes(5);

    InferenceConfig config() {
        return recipe.config();
    }

    Orchestrator cluster() {
        return context.orchestrator();
    }

    Instant now() {
        return context.clock().now();
    }

    /** A server that takes longer than this, from now on, is lost. */
    ServerStage.Deadline deadline(Duration limit, String what, String key) {
        return deadline(now(), limit, what, key);
    }

    ServerStage.Deadline deadline(Instant from, Duration limit, String what, String key) {
        return new ServerStage.Deadline(from.plus(limit), (server, progress) -> {
            String message = what + " after " + Durations.format(limit) + (key.isEmpty() ? "" : " (" + key + ")")
                    + (progress.isEmpty() ? "" : "; " + progress);
            // A server that is somebody else's and never answered is more likely a wrong address than a fault.
            Finding finding = recipe.external() && !server.wasReady()
                    ? Finding.error("unreachable", recipe.url(server.placement) + ": " + message)
                    : Finding.fail(Finding.TIMEOUT, message);
            LogLine last = server.ranks().stream()
                    .findFirst()
                    .flatMap(rank -> rank.log.lastLine())
                    .orElse(null);
            server.lose(ServerFault.suspected(results.placed(server.placement, finding.shownBy(last))));
        });
    }

    /** One that gave no answer at all may be dying, and its log will then say why. */
    void refused(Server server, Finding finding, boolean silent) {
        ServerFault fault = ServerFault.suspected(results.placed(server.placement, finding));
        if (silent) {
            server.suspect(fault);
        } else {
            server.lose(fault);
        }
    }
}
