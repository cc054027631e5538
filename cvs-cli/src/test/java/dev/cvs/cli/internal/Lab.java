package dev.cvs.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Cluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The lab that {@code tools/lab/lab up} has started in the folder {@code $CVS_LAB}, which its nodes see as /mnt. */
final class Lab {
    static final List<String> NODES = List.of("lab1", "lab2", "lab3", "lab4");

    private Lab() {}

    static Path folder() {
        return Path.of(System.getenv("CVS_LAB"));
    }

    static Path clusterFile() {
        return folder().resolve("cluster.yaml");
    }

    static Cluster cluster() {
        return Cluster.read(clusterFile());
    }

    /** Runs {@code tools/lab/lab}, which must succeed, and returns what it printed. */
    static String control(String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(Cli.ROOT.resolve("tools/lab/lab").toString()));
        command.addAll(List.of(arguments));
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as("%s: %s", command, output).isZero();
            return output;
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs a script as root on a node, without SSH. */
    static String on(String node, String script) {
        return control("on", node, "bash", "-c", script);
    }

    /** The command lines of all processes on the nodes that belong to any job, and the jobs' folders. */
    static List<String> leftovers() {
        String script =
                "for f in $(grep -lsa CVS_JOB_ID= /proc/[0-9]*/environ); do tr '\\0' ' ' <${f%environ}cmdline; echo; done;"
                        + " find /tmp -mindepth 2 -maxdepth 2 -path '/tmp/cvs-*'";
        return NODES.stream()
                .flatMap(node -> on(node, script).lines().map(line -> node + ": " + line))
                .toList();
    }
}
