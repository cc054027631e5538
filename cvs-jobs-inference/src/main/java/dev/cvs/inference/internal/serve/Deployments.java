package dev.cvs.inference.internal.serve;

import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** The servers that a job has now, whenever each was started. */
final class Deployments {
    private final List<Deployment> all = new ArrayList<>();
    private int added;

    Deployment add(ServingContext serving, List<Server> servers) {
        Deployment deployment = new Deployment(serving.context(), serving.config(), ++added, servers);
        all.add(deployment);
        return deployment;
    }

    List<Server> servers() {
        return all.stream().flatMap(deployment -> deployment.servers().stream()).toList();
    }

    List<Server> sound() {
        return servers().stream().filter(Server::sound).toList();
    }

    boolean unsettled() {
        return servers().stream().anyMatch(Server::unsettled);
    }

    void watch() {
        all.forEach(Deployment::watch);
    }

    /** Stops and forgets these servers. The others keep running. */
    void retire(List<Server> leaving, BiConsumer<ServerPlacement, Finding> findings) {
        all.forEach(deployment -> deployment.retire(leaving, findings));
        all.removeIf(deployment -> deployment.servers().isEmpty());
    }
}
