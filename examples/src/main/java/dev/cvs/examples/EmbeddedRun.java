package dev.cvs.examples;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.RunResult;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;

/** Runs a suite from Java. Arguments: a cluster file and a suite file. */
public final class EmbeddedRun {
    private EmbeddedRun() {}

    public static void main(String[] args) {
        try (Orchestrator cluster = Orchestrator.open(Cluster.read(Path.of(args[0])))) {
            RunResult result = SuiteRunner.on(cluster).run(Suite.read(Path.of(args[1])));
            System.out.println(result.verdict() + ", faulty nodes: " + result.failedNodes());
        }
    }
}
