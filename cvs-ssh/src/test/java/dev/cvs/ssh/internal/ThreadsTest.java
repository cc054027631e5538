package dev.cvs.ssh.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("it looks at every thread of the JVM")
class ThreadsTest {
    @Test
    void noThreadOutlivesTheOrchestrator(@TempDir Path home) throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        try (EmbeddedServer ssh = new EmbeddedServer(home);
                Orchestrator cluster = ssh.open(ssh.cluster().key(home.resolve("key")))) {
            JobSpec job = JobSpec.builder(
                            "j",
                            new CommandJobFactory(),
                            CommandConfig.builder().run("true").build())
                    .build();

            assertThat(SuiteRunner.on(cluster).run(Suite.of("s", List.of(job))).verdict())
                    .isEqualTo(Verdict.PASS);
            assertThat(cluster.upload(home.resolve("key"), "copy")).isNotEmpty().allMatch(ExecResult::succeeded);
            assertThat(cluster.reach("a", EmbeddedServer.closedPort()).tunnelled())
                    .isTrue();
            assertThat(newSince(before)).isNotEmpty();
        }

        await().pollInSameThread()
                .untilAsserted(() -> assertThat(newSince(before)).isEmpty());
    }

    /** The JDK keeps its reapers for a minute, after the processes that the server has started. */
    private static List<String> newSince(Set<Thread> before) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread))
                .map(Thread::getName)
                .filter(name -> !name.startsWith("process reaper"))
                .toList();
    }
}
