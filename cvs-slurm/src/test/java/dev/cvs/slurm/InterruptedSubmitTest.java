package dev.cvs.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cvs.CancelledException;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real submission script on this machine, with stand-ins for Slurm's commands. */
class InterruptedSubmitTest {
    @TempDir
    Path folder;

    @Test
    void aJobThatSlurmTookIsCancelledThoughItsNumberNeverArrived() throws Exception {
        standIn(
                "sbatch",
                "for word; do [[ $word != --comment=* ]] || echo \"7 ${word#*=}\" >>queue; done; exec sleep 600");
        standIn("squeue", "[[ $* == *--jobs=* ]] || echo '6 another job of this user'; cat queue");
        // The first cancel gets lost.
        standIn("scancel", "[ ! -e cancelled ] || : >queue; echo \"$@\" >>cancelled");
        BatchJob job =
                BatchJob.builder("late", "true").workDir(folder.toString()).build();
        ExecutorService submitter = Executors.newSingleThreadExecutor();

        try (Orchestrator login = Orchestrator.open(Cluster.builder()
                .from(Cluster.local())
                .putEnv("PATH", folder + ":$PATH")
                .build())) {
            Future<JobId> submission = submitter.submit(() -> Slurm.on(login).submit(job));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> folder.resolve("queue").toFile().length() > 0);
            submitter.shutdownNow();

            assertThatThrownBy(submission::get).hasCauseInstanceOf(CancelledException.class);
        }

        assertThat(folder.resolve("cancelled")).hasContent("--quiet 7\n--quiet 7");
    }

    private void standIn(String name, String script) throws IOException {
        Path file = Files.writeString(folder.resolve(name), "#!/usr/bin/env bash\n" + script + "\n");
        assertThat(file.toFile().setExecutable(true)).isTrue();
    }
}
