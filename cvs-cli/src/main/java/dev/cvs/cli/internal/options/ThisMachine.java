package dev.cvs.cli.internal.options;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The machine on which the command runs. */
public final class ThisMachine {
    /** The class with which another process runs this command. */
    public static final String MAIN_CLASS = "dev.cvs.cli.internal.Main";

    private ThisMachine() {}

    /** Its host name, or {@code localhost} if that cannot name a node. */
    public static String name() {
        try {
            return Node.named(Files.readAllLines(Path.of("/proc/sys/kernel/hostname"))
                            .get(0))
                    .name();
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
            return "localhost";
        }
    }

    /** A cluster of it alone, under this name. */
    public static Cluster as(String node) {
        return Cluster.builder()
                .from(Cluster.local())
                .nodes(List.of(Node.builder().name(node).address("localhost").build()))
                .build();
    }
}
