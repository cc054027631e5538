package dev.cvs.inference.internal.serve;

import dev.cvs.inference.internal.plan.Cell;
import dev.cvs.inference.internal.plan.HttpCall;
import dev.cvs.inference.internal.plan.HttpReply;
import dev.cvs.inference.internal.plan.Site;
import dev.cvs.inference.internal.read.Figures;
import java.util.List;
import java.util.Map;

/** Whatever talks to the servers. */
interface Clients {
    /** Makes each site's calls in order, with one reply for each. */
    Work<List<HttpReply>> call(String name, Map<Site, List<HttpCall>> calls);

    /** Runs a cell against each site. A client that failed gives figures with nothing but a finding. */
    Work<Figures> load(Cell cell, List<Site> sites);
}
