package dev.cvs.inference.internal.serve;

import dev.cvs.inference.internal.config.SweepPoint;
import dev.cvs.inference.internal.plan.HttpCall;
import dev.cvs.inference.internal.plan.HttpReply;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.read.BenchmarkFigures;
import java.util.List;
import java.util.Map;

/** Whatever talks to the servers. */
interface Clients {
    /** Makes each placement's calls in order, with one reply for each. */
    BackgroundWork<List<HttpReply>> call(String name, Map<ServerPlacement, List<HttpCall>> calls);

    /** Runs a cell against each placement. A client that failed gives figures with nothing but a finding. */
    BackgroundWork<BenchmarkFigures> load(SweepPoint cell, List<ServerPlacement> placements);
}
