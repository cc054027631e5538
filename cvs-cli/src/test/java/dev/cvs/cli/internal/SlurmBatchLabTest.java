package dev.cvs.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import dev.cvs.Shell;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.slurm.BatchJob;
import dev.cvs.slurm.JobArray;
import dev.cvs.slurm.JobId;
import dev.cvs.slurm.JobResources;
import dev.cvs.slurm.JobState;
import dev.cvs.slurm.JobStatus;
import dev.cvs.slurm.NodeChange;
import dev.cvs.slurm.Slurm;
import dev.cvs.slurm.SlurmException;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class SlurmBatchLabTest extends SlurmLab {
    private static final String GATE = "until [ -e go ]; do sleep 0.1; done; ";

    @Test
    void aJobThatNeedsTwoToSucceedDoesNotRunWhenTheSecondFails() throws IOException {
        JobId first = slurm.submit(job("true").build());
        JobId second = slurm.submit(job(GATE + "exit 7").build());
        JobId both = slurm.submit(job("touch both").addAfterOk(first, second).build());
        JobId mixed = slurm.submit(
                job("echo ran").addAfterOk(first).addAfterAny(second).build());
        awaitThat(() -> slurm.status(List.of(both)).get(0).describe().equals("PENDING (Dependency)"));
        Files.createFile(seen("go"));

        List<JobStatus> ends = slurm.await(List.of(first, second, both, mixed), PATIENCE);

        assertThat(ends)
                .extracting(JobStatus::state)
                .containsExactly(JobState.COMPLETED, JobState.FAILED, JobState.CANCELLED, JobState.COMPLETED);
        assertThat(ends.get(1).exitCode()).hasValue(7);
        assertThat(ends.get(2).exitCode()).isEmpty();
        assertThat(seen("both")).doesNotExist();
        assertThat(seen("slurm-logs/" + mixed + "/output.log")).hasContent("ran");

        JobId late = slurm.submit(job("touch both").addAfterOk(second).build());
        assertThat(slurm.await(List.of(late), PATIENCE))
                .extracting(JobStatus::state)
                .containsExactly(JobState.CANCELLED);
    }

    @Test
    void awkwardValuesArriveAsTheyAreBothWaysThatSlurmIsTold() throws IOException {
        String awkward = "a \"b\" #c $(touch d) `e` 'f' \\ --nodes=3 | g";
        BatchJob job = BatchJob.builder(
                        awkward,
                        "#SBATCH --nodes=4\nprintf '%s\\n' \"$SLURM_JOB_NAME\" \"$V\" \"$PWD\" $SLURM_JOB_NODELIST $SLURM_NTASKS $SLURM_GPUS_ON_NODE; squeue -h -j $SLURM_JOB_ID -o %l")
                .resources(JobResources.builder()
                        .partition("gpu")
                        .nodes(2)
                        .tasksPerNode(2)
                        .gpusPerNode(4)
                        .addInclude("lab4")
                        .addExclude("lab[1-2]")
                        .timeLimit(Duration.ofHours(50))
                        .build())
                .putExports("V", awkward)
                .workDir(shared)
                .logDir("100%j logs")
                .build();
        Files.writeString(seen("by-hand.sh"), job.toScript());

        JobId id = slurm.submit(job);
        long byHand = Long.parseLong(onHead("cd " + Shell.quote(shared) + "; id=$(sbatch --parsable --hold by-hand.sh);"
                        + " mkdir \"100%j logs/$id\"; scontrol release $id; echo $id")
                .strip());

        assertThat(slurm.await(List.of(id, JobId.of(byHand)), PATIENCE))
                .isNotEmpty()
                .allSatisfy(status -> {
                    assertThat(status.name()).isEqualTo(awkward);
                    assertThat(seen("100%j logs/" + status.id() + "/output.log"))
                            .hasContent(
                                    String.join("\n", awkward, awkward, shared, "lab[3-4]", "4", "4", "2-02:00:00"));
                });
    }

    @Test
    void modulesAreLoadedInOrderAndOneThatIsMissingStopsTheJob() throws IOException {
        Files.writeString(
                Files.createDirectory(seen("init")).resolve("bash"), "module() { [ $2 != absent ] && LOADED+=$2,; }");
        Cluster login = Cluster.builder()
                .from(Cluster.read(Lab.loginFile()))
                .putEnv("MODULESHOME", shared)
                .build();
        try (Orchestrator withModules = Orchestrator.open(login)) {
            List<JobId> ids = Stream.of("mpi", "absent")
                    .map(second -> job("echo $LOADED")
                            .resources(JobResources.builder()
                                    .addModules("rocm/6", second)
                                    .build())
                            .build())
                    .map(Slurm.on(withModules)::submit)
                    .toList();

            assertThat(slurm.await(ids, PATIENCE))
                    .extracting(JobStatus::succeeded)
                    .containsExactly(true, false);
            assertThat(seen("slurm-logs/" + ids.get(0) + "/output.log")).hasContent("rocm/6,mpi,");
            assertThat(seen("slurm-logs/" + ids.get(1) + "/output.log"))
                    .hasContent("cvs: the module absent could not be loaded");
        }
    }

    @Test
    void aRefusalCarriesSlurmsWords() {
        Map.of(
                        job("true")
                                        .resources(JobResources.builder()
                                                .partition("nope")
                                                .build()),
                                "Invalid partition name specified",
                        job("true")
                                        .resources(JobResources.builder()
                                                .gpusPerNode(9)
                                                .build()),
                                "node configuration is not available",
                        job("true").addAfterOk(JobId.of(9_999_999)), "Slurm has no record of it",
                        job("true").workDir("/absent"), "/absent does not exist")
                .forEach((job, words) -> assertThatThrownBy(() -> slurm.submit(job.build()))
                        .isInstanceOfSatisfying(SlurmException.class, refusal -> {
                            assertThat(refusal.kind()).isEqualTo(SlurmException.Kind.REFUSED);
                            assertThat(refusal.slurmMessage()).contains(words);
                        }));
    }

    @Test
    void cancellingLeavesNothingInTheQueueAndNothingThatLooksLikeASuccess() {
        JobId array = slurm.submit(job(GATE).array(JobArray.ofSize(4).atMost(1)).build());
        JobId waiting = slurm.submit(job("true").addAfterOk(array).build());
        awaitThat(() -> slurm.status(List.of(array, waiting)).stream()
                .map(JobStatus::describe)
                .toList()
                .equals(List.of("RUNNING", "PENDING (Dependency)")));

        slurm.cancel(List.of(array, waiting));

        assertThat(onHead("squeue -h")).isEmpty();
        assertThat(slurm.status(List.of(array, waiting)))
                .extracting(JobStatus::state)
                .containsOnly(JobState.CANCELLED);
    }

    @Test
    void anArrayThatLostAWaitingElementIsNoSuccess() throws IOException {
        JobId array = slurm.submit(job(GATE).array(JobArray.ofSize(3).atMost(1)).build());

        slurm.cancel(List.of(array.element(1)));
        Files.createFile(seen("go"));

        assertThat(slurm.await(List.of(array.element(0), array.element(2)), PATIENCE))
                .isNotEmpty()
                .allMatch(JobStatus::succeeded);
        assertThat(slurm.status(List.of(array)).get(0).succeeded()).isFalse();
    }

    @Test
    void aDrainOfSomeoneElsesIsNeitherOverwrittenNorCleared() {
        Map<String, String> reasons = ImmutableMap.of("lab1", "slow \"link\" $(x)", "lab2", "slow");
        assertThatThrownBy(() -> slurm.drain(reasons))
                .isInstanceOf(SlurmException.class)
                .hasMessageContaining("Invalid user id");
        Lab.on("lab0", "scontrol update node=lab2 state=drain reason='fan, ticket 12'");
        try (Orchestrator root = Orchestrator.open(Cluster.builder()
                .from(Cluster.read(Lab.loginFile()))
                .user("root")
                .build())) {
            Slurm operator = Slurm.on(root);

            assertThat(operator.drain(reasons))
                    .extracting(NodeChange::kind)
                    .containsExactly(NodeChange.Kind.CHANGED, NodeChange.Kind.FOREIGN);
            assertThat(drained()).containsExactly("lab1 cvs: slow 'link' $(x)", "lab2 fan, ticket 12");
            assertThat(operator.drain(reasons).get(0).kind()).isEqualTo(NodeChange.Kind.UNCHANGED);
            assertThat(operator.resume(List.of("lab1", "lab2", "lab3")))
                    .extracting(NodeChange::kind)
                    .containsExactly(NodeChange.Kind.CHANGED, NodeChange.Kind.FOREIGN, NodeChange.Kind.UNCHANGED);
            assertThat(drained()).containsExactly("lab2 fan, ticket 12");
        } finally {
            Lab.on("lab0", "for node in lab1 lab2; do scontrol update node=$node state=undrain; done; true");
        }
    }

    private static List<String> drained() {
        return onHead("sinfo -h -N -t drain -o '%N %E'").lines().toList();
    }

    private BatchJob.Builder job(String script) {
        return BatchJob.builder("test", script).workDir(shared);
    }
}
