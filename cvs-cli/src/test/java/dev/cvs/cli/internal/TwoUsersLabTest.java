package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Two users on the same nodes: neither disturbs the other, nor can end the other's processes. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class TwoUsersLabTest {
    /** Each waits, in its container, until the other has come as far, and then looks at the other's folder from the host. */
    private static final String SUITE = """
            jobs:
              - name: meet
                type: command
                timeout: 2m
                container: {archive: /mnt/images/lab.tar, engine: docker, gpus: none, rdma: false, volumes: /srv}
                config:
                  run: touch "/srv/meet/$CVS_JOB_ID"; until [ "$(ls /srv/meet | wc -l)" = 2 ]; do sleep 0.1; done
              - name: private
                type: command
                config:
                  run: '[ "$(stat -c %a "${CVS_WORK_DIR%/*/*/work}")" = 700 ] && { [ $UID = 0 ] || ! ls /tmp/cvs-0; }'
              - type: rccl
                timeout: 2m
                config: {tests_dir: /mnt/bin, ranks_per_node: 1, min_size: 1KiB, max_size: 2KiB, iterations: 1, mca: {mpi_yield_when_idle: 1}}
            """;

    @TempDir
    Path folder;

    @Test
    void theyMeetInNoPathPortOrContainerName() {
        List<String> nodes = Lab.NODES.subList(0, 2);
        nodes.forEach(node -> Lab.on(node, "rm -rf /srv/meet; mkdir -m 777 /srv/meet"));
        Suite suite = Suite.read(Cli.file(folder, "suite.yaml", SUITE));

        List<CompletableFuture<RunResult>> runs = Stream.of("tester", "root")
                .map(user -> CompletableFuture.supplyAsync(
                        () -> {
                            try (Orchestrator cluster = Orchestrator.open(Cluster.builder()
                                    .from(Lab.cluster())
                                    .user(user)
                                    .build())) {
                                return SuiteRunner.on(cluster.on(nodes)).run(suite);
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();

        assertThat(runs)
                .map(CompletableFuture::join)
                .isNotEmpty()
                .allSatisfy(result ->
                        assertThat(result.verdict()).as(result.toJson()).isEqualTo(Verdict.PASS));
        assertThat(Lab.leftovers()).isEmpty();
    }

    @Test
    void whatAJobLeavesRunningAsRootIsReported() {
        Lab.on("lab1", "echo 'tester ALL=(root) NOPASSWD: /bin/sh' >/etc/sudoers.d/root-work");
        String script = "sudo -n /bin/sh -c 'sleep 300 >/dev/null 2>&1 & echo $! >/srv/root-work'";
        Suite suite = Suite.of(
                "s",
                List.of(JobSpec.builder(
                                "as-root",
                                new CommandJobFactory(),
                                CommandConfig.builder().run(script).build())
                        .build()));

        try (Orchestrator cluster = Orchestrator.open(Lab.cluster())) {
            JobResult job = SuiteRunner.on(cluster.on(List.of("lab1")))
                    .run(suite)
                    .jobs()
                    .get(0);

            assertThat(job.verdict()).isEqualTo(Verdict.ERROR);
            assertThat(job.findings().get(0).message())
                    .contains("process " + Lab.on("lab1", "cat /srv/root-work").strip() + " survived", "sudo");
        } finally {
            Lab.on(
                    "lab1",
                    "kill $(</srv/root-work); rm -r /etc/sudoers.d/root-work /srv/root-work /tmp/cvs-*/as-root-*");
        }
    }
}
