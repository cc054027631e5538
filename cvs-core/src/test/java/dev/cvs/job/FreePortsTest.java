package dev.cvs.job;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FreePortsTest {
    @Test
    void aPortThatIsInUseIsNeverOffered() throws IOException {
        try (Orchestrator nodes = Orchestrator.open(
                Cluster.builder().orchestrator("local").nodes(Node.list("n1")).build())) {
            JobContext context = JobContext.of(nodes);
            List<ServerSocket> servers = new ArrayList<>();
            try {
                for (int port : context.freePorts(200)) {
                    servers.add(new ServerSocket(port, 1, InetAddress.getLoopbackAddress()));
                }

                // By chance, twenty of them would be among the thousand.
                assertThat(context.freePorts(1000))
                        .hasSize(1000)
                        .doesNotHaveDuplicates()
                        .doesNotContainAnyElementsOf(Lists.transform(servers, ServerSocket::getLocalPort));
            } finally {
                for (ServerSocket server : servers) {
                    server.close();
                }
            }
        }
    }
}
