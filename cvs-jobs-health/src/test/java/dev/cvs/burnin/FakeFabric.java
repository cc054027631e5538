package dev.cvs.burnin;

import com.google.common.collect.Iterables;
import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.testkit.FakeCommand;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.time.Duration;
import java.util.List;

/** Nodes with the rails mlx5_0 and mlx5_1, on which each test takes ten seconds of virtual time. */
final class FakeFabric {
    static final String PORTS =
            "version 6.23\nport mlx5_0 1 ACTIVE 0-7 /pci0/a/nic\nport mlx5_1 1 ACTIVE 8-15 /pci1/b/nic\n";

    /** Gb/s. At 0 the transfer breaks, and below that it hangs. */
    interface Speed {
        double of(String client, String server, String rail);
    }

    private FakeFabric() {}

    static FakeOrchestrator of(String nodes, Speed speed) {
        return FakeOrchestrator.of(nodes)
                .reply("/proc/net/tcp", FakeReply.ok())
                .reply(
                        "/sys/class/infiniband",
                        FakeReply.printing(PORTS + "dmabuf\ngpu /pci1/b/gpu\ngpu /pci0/a/gpu\n"))
                .reply(FakeFabric::isClient, command -> client(command, speed))
                .reply(
                        "\nannounce ",
                        FakeReply.ok()
                                .pause(Duration.ofSeconds(3))
                                .print("cvs: listening\n")
                                .hang());
    }

    static boolean isClient(FakeCommand command) {
        return command.script().contains("\nrail mlx") && !command.script().contains("\nannounce ");
    }

    static List<String> railLines(FakeCommand command) {
        return command.script().lines().filter(line -> line.startsWith("rail ")).toList();
    }

    private static FakeReply client(FakeCommand command, Speed speed) {
        StringBuilder log = new StringBuilder();
        for (String line : railLines(command)) {
            List<String> words = ToolReader.words(line);
            double gbits = speed.of(command.node(), Iterables.getLast(words), words.get(1));
            long size = Long.parseLong(words.get(words.indexOf("-s") + 1));
            String table = line.contains("_lat ") ? Outputs.latency(size, 800 / gbits) : Outputs.bandwidth(size, gbits);
            String text = gbits > 0
                    ? "allocated 8 bytes of GPU buffer\n" + table
                    : gbits == 0 ? " Completion with error at client\n" : "";
            log.append(Outputs.section(words.get(1), text, gbits > 0 ? 0 : gbits == 0 ? 1 : 124));
        }
        return FakeReply.ok().pause(Duration.ofSeconds(10)).print(log.toString());
    }
}
