package dev.cvs.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import dev.cvs.testkit.JobContract;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedFolderJobTest extends JobContract<SharedFolderJobFactory.Config> {
    SharedFolderJobTest() {
        super(new SharedFolderJobFactory());
    }

    @Override
    protected SharedFolderJobFactory.Config config() {
        return new SharedFolderJobFactory.Config("/shared");
    }

    @Override
    protected FakeOrchestrator healthyCluster() {
        return FakeOrchestrator.of("n[1-3]").reply("", FakeReply.ok()).reply("cat ", FakeReply.printing("seen\n"));
    }

    @Test
    void passesOnThisMachineAndLeavesNoFile(@TempDir Path folder) {
        try (Orchestrator cluster = Orchestrator.open(Cluster.parse("{orchestrator: local, nodes: 'n[1-2]'}"))) {
            Suite suite = Suite.parse("jobs: [{type: shared-folder, config: {folder: " + folder + "}}]");

            assertThat(SuiteRunner.on(cluster).run(suite).verdict()).isEqualTo(Verdict.PASS);
        }
        assertThat(folder).isEmptyDirectory();
    }
}
