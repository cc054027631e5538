package dev.cvs.slurm.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Ranks;
import dev.cvs.log.LogLine;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** What the back end must do beyond the contract, on real Slurm. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class SlurmBackEndLabTest {
    private static final List<String> PAIR = List.of("lab1", "lab2");
    private static final String GATED = "echo before; until [ -e go ]; do sleep 0.1; done; echo after";

    private static LabAllocation allocation;

    /** A runner that starts a process and dies without cleaning up. */
    static final class DyingRunner {
        public static void main(String[] args) {
            SlurmProvider provider = new SlurmProvider();
            provider.open(provider.currentCluster().orElseThrow())
                    .on(PAIR)
                    .forJob(args[0], Map.of())
                    .start("work", Command.of(GATED));
            Runtime.getRuntime().halt(0);
        }

        private DyingRunner() {}
    }

    @BeforeAll
    static void allocate(@TempDir Path bin) throws IOException {
        allocation = new LabAllocation(bin);
    }

    @AfterAll
    static void release() {
        allocation.close();
    }

    @AfterEach
    void noStepIsLeft() {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(allocation.steps()).isEmpty());
    }

    @Test
    void pollsAndCommandsCreateNoStepsAndSeeTheJobsGpus() {
        try (Orchestrator cluster = allocation.open(LabAllocation.NODES)) {
            Orchestrator job = cluster.forJob("polled", Map.of());
            ProcessGroup group = job.start("work", Command.of(GATED));
            int before = allocation.nextStep();

            for (int poll = 0; poll < 10; poll++) {
                assertThat(group.poll()).noneMatch(ProcessStatus::ended);
            }
            assertThat(job.exec(Command.of("echo $ROCR_VISIBLE_DEVICES $SLURM_CPUS_ON_NODE; trap -p INT TERM")))
                    .extracting(ExecResult::stdout)
                    .containsOnly("0,1,2,3,4,5,6,7 16\n");

            // One for the commands, which may have started only now, and one for asking.
            assertThat(allocation.nextStep() - before).isLessThanOrEqualTo(2);
            assertThat(allocation.steps()).containsExactlyInAnyOrder("cvs", "cvs-work");
        }
    }

    @Test
    void aDetachedProcessOutlivesItsRunnerAndTheNextOneAttaches() throws IOException {
        ProcessBuilder runner = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        DyingRunner.class.getName(),
                        "orphaned")
                .redirectErrorStream(true);
        runner.environment().putAll(allocation.env);
        assertThat(runner.start().getInputStream().readAllBytes())
                .asString(UTF_8)
                .isEmpty();

        try (Orchestrator cluster = allocation.open(PAIR)) {
            Orchestrator job = cluster.forJob("orphaned", Map.of());
            ProcessGroup attached = job.start("work", Command.of("echo started again"));
            job.exec(Command.of("touch go"));

            assertThat(linesToEnd(attached))
                    .containsOnlyKeys(PAIR)
                    .allSatisfy((node, lines) -> assertThat(lines).containsExactly("before", "after", "exited with 0"));
        }
    }

    @Test
    void aDaemonOutlivesTheProcessThatStartedIt() {
        try (Orchestrator cluster = allocation.open(PAIR)) {
            Orchestrator job = cluster.forJob("daemon", Map.of());
            linesToEnd(job.start("short", Command.of("true")));
            linesToEnd(job.start("parent", Command.of("setsid -f bash -c " + Shell.quote(GATED) + " >said 2>&1")));
            await().atMost(Duration.ofMinutes(1)).until(() -> allocation.steps().size() == 2);

            assertThat(job.exec(Command.of("touch go; until grep after said; do sleep 0.1; done")
                            .withTimeout(Duration.ofMinutes(1))))
                    .isNotEmpty()
                    .allMatch(ExecResult::succeeded);
        }
    }

    @Test
    void jobsOnDifferentNodesRunTheirRanksSideBySideInTheOrderOfTheirViews() {
        // Each group's ranks wait for the other group's, which only works if both run at once.
        Command rank = Command.of(
                "meeting=~/meeting.$SLURM_JOB_ID; touch $meeting.$CVS_HEAD;"
                        + " until [ -e $meeting.lab1 ] && [ -e $meeting.lab4 ]; do sleep 0.1; done; echo rank $PMIX_RANK $CVS_NODE $HOSTNAME");
        try (Orchestrator cluster = allocation.open(LabAllocation.NODES)) {
            List<CompletableFuture<Map<String, List<String>>>> groups = Stream.of(PAIR, List.of("lab4", "lab3"))
                    .map(nodes -> CompletableFuture.supplyAsync(
                            () -> linesToEnd(cluster.on(nodes)
                                    .forJob("ranks-" + nodes.get(0), Map.of())
                                    .startRanks("ranks", Ranks.of(2, rank))),
                            task -> new Thread(task).start()))
                    .toList();

            assertThat(groups.get(0).join().get("lab1"))
                    .contains(
                            "rank 0 lab1 lab1",
                            "rank 1 lab1 lab1",
                            "rank 2 lab2 lab2",
                            "rank 3 lab2 lab2",
                            "exited with 0");
            assertThat(groups.get(1).join().get("lab4"))
                    .contains(
                            "rank 0 lab4 lab4",
                            "rank 1 lab4 lab4",
                            "rank 2 lab3 lab3",
                            "rank 3 lab3 lab3",
                            "exited with 0");
        }
    }

    @Test
    void stoppingRanksEndsThemOnEveryNode() {
        try (Orchestrator cluster = allocation.open(PAIR)) {
            Orchestrator job = cluster.forJob("stopped", Map.of());
            Command count = Command.of("pgrep -cxf 'sleep 654'");
            ProcessGroup ranks = job.startRanks("ranks", Ranks.of(1, Command.of("sleep 654; true")));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> job.exec(count).stream().allMatch(ExecResult::succeeded));

            ranks.stop();

            assertThat(job.exec(count)).extracting(ExecResult::stdout).containsOnly("0\n");
        }
    }

    /** Each node's lines, and then how its process ended. */
    static Map<String, List<String>> linesToEnd(ProcessGroup group) {
        Map<String, List<String>> lines = new HashMap<>();
        await().atMost(Duration.ofMinutes(2))
                .pollInSameThread()
                .until(
                        () -> {
                            List<ProcessStatus> statuses = group.poll();
                            statuses.forEach(status -> lines.computeIfAbsent(status.node(), node -> new ArrayList<>())
                                    .addAll(Lists.transform(status.lines(), LogLine::text)));
                            return statuses;
                        },
                        statuses -> statuses.stream().allMatch(ProcessStatus::ended))
                .forEach(status -> lines.get(status.node()).add(status.describe()));
        return lines;
    }
}
