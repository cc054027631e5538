package dev.cvs.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import dev.cvs.Shell;
import dev.cvs.cluster.Cluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The lab that {@code tools/lab/lab up} has started in the folder {@code $CVS_LAB}, which its nodes see as /mnt. */
final class Lab {
    static final List<String> NODES = List.of("lab1", "lab2", "lab3", "lab4");

    /** Goes before a command that {@link #on} is to run as the user tester, in that user's home. */
    static final String AS_TESTER =
            "setpriv --reuid=tester --regid=tester --init-groups env -C /home/tester HOME=/home/tester ";

    static final String PATH_WITH_APPTAINER = "$PATH:/opt/cvs-lab/apptainer/bin";

    private static final Supplier<String> CVS = Suppliers.memoize(Lab::install);

    private Lab() {}

    /** The path, on the nodes, of a command that runs the code under test. */
    static String cvs() {
        return CVS.get();
    }

    /** A cluster file for the head alone, where Slurm's controller runs. */
    static Path loginFile() {
        return folder().resolve("login.yaml");
    }

    /** Waits until Slurm has no job, and every node is in service: one that was cut off takes a while to come back. */
    static void awaitIdleSlurm() {
        await().atMost(Duration.ofMinutes(2))
                .pollDelay(Duration.ZERO)
                .untilAsserted(() ->
                        assertThat(on("lab0", "squeue -h; sinfo -h -o %D:%t")).isEqualTo("4:idle\n"));
    }

    /** The nodes may not see this checkout, so they get a copy of the class path. */
    private static String install() {
        String script = "set -e; cd \"$1\"; shift; rm -rf cvs; mkdir cvs; n=0\n"
                + "for entry; do [ ! -e \"$entry\" ] || cp -r \"$entry\" cvs/$((n++)).jar; done; chmod -R a+rX cvs\n"
                + "path=$(seq -s: -f /mnt/cvs/%g.jar 0 $((n - 1)))\n"
                + "printf '#!/bin/sh\\nexec %s -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp %s %s \"$@\"\\n' "
                + Shell.quote(System.getProperty("java.home") + "/bin/java") + " \"$path\" " + Main.class.getName()
                + " >bin/cvs; chmod 755 bin/cvs";
        List<String> command = new ArrayList<>(List.of("bash", "-c", script, "install", folder().toString()));
        command.addAll(Splitter.on(':').omitEmptyStrings().splitToList(System.getProperty("java.class.path")));
        run(command);
        return "/mnt/bin/cvs";
    }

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
        return run(command);
    }

    static String run(List<String> command) {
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
        return leftovers(NODES);
    }

    static List<String> leftovers(List<String> nodes) {
        String script =
                "for f in $(grep -lsa CVS_JOB_ID= /proc/[0-9]*/environ); do tr '\\0' ' ' <${f%environ}cmdline; echo; done;"
                        + " find /tmp -mindepth 2 -maxdepth 2 -path '/tmp/cvs-*'";
        return nodes.stream()
                .flatMap(node -> on(node, script).lines().map(line -> node + ": " + line))
                .toList();
    }
}
