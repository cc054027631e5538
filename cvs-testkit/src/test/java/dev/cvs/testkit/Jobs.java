package dev.cvs.testkit;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Jobs and suites for tests. */
final class Jobs {
    private Jobs() {}

    static JobSpec.Builder running(String name, String script) {
        return JobSpec.builder(
                name,
                new CommandJobFactory(),
                CommandConfig.builder().run(script).build());
    }

    static Suite suite(JobSpec.Builder... jobs) {
        return Suite.of("suite", Stream.of(jobs).map(JobSpec.Builder::build).toList());
    }

    static Orchestrator local(Path workDir) {
        return Orchestrator.open(Cluster.builder()
                .orchestrator("local")
                .nodes(Node.list("n[1-2]"))
                .workDir(workDir.toString())
                .build());
    }
}
