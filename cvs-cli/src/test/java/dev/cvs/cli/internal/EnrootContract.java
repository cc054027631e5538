package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Container;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.testkit.OrchestratorContract;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;

/** Enroot has no package, so no build runs this by itself. See docs/testing.md. */
class EnrootContract extends OrchestratorContract {
    @Override
    protected Orchestrator open() {
        return Orchestrator.open(cluster().build());
    }

    @Override
    protected Optional<Orchestrator> openWithUnreachableNode() {
        Node dead = Node.builder().name("dead").address("10.77.0.12").port(9).build();
        return Optional.of(Orchestrator.open(cluster().addNodes(dead).build()));
    }

    @AfterEach
    void nothingIsLeftBehind() {
        assertThat(Lab.leftovers()).isEmpty();
    }

    private static Cluster.Builder cluster() {
        return Lab.cluster().toBuilder()
                .nodes(Lab.cluster().nodes().subList(0, 2))
                .putEnv("PATH", "$PATH:/opt/cvs-lab/enroot/bin")
                .container(Container.of("/mnt/images/lab.sqsh"));
    }
}
