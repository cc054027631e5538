package dev.cvs.ops;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.cluster.Node;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.internal.judge.Verdicts;
import dev.cvs.internal.shared.HostList;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.slurm.NodeChange;
import dev.cvs.slurm.Slurm;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a stand-in that keeps the nodes' reasons. {@code GateLabTest} has the real Slurm. */
class DrainPolicyTest {

    private static final Pattern UPDATE = Pattern.compile("NodeName=([^' ]+)'? '?State=\\w+'?(?: 'Reason=(.*)')?");

    private final Map<String, String> reasons = new TreeMap<>(Maps.toMap(HostList.expand("n[01-20]"), node -> "none"));
    private String state = "idle";
    private Runnable onUpdate = () -> {};
    private final Slurm slurm = Slurm.on(FakeOrchestrator.of("login").reply(command -> true, command -> {
        UPDATE.matcher(command.script()).results().forEach(update -> {
            HostList.expand(update.group(1))
                    .forEach(node -> reasons.put(node, requireNonNullElse(update.group(2), "none")));
            onUpdate.run();
        });
        return FakeReply.printing(reasons.entrySet().stream()
                .map(node -> node.getKey() + "|" + state + "|" + node.getValue() + "\n")
                .collect(joining()));
    }));

    private static RunResult run(String job, Finding... findings) {
        List<String> nodes = List.of("n01", "n02", "n03", "n04");
        return Verdicts.run(
                        "s",
                        Lists.transform(nodes, Node::named),
                        List.of(Verdicts.job(
                                        nodes,
                                        Outcome.builder()
                                                .checked(nodes)
                                                .addFindings(findings)
                                                .putFacts("checks", "gpu, host")
                                                .build(),
                                        List.of(),
                                        List.of())
                                .name(job)
                                .type("health")
                                .started(Instant.EPOCH)
                                .seconds(1)
                                .build()),
                        true)
                .started(Instant.EPOCH)
                .seconds(1)
                .build();
    }

    private static Finding fault(String node, String check) {
        return Finding.fail("code", "it is [very] hot").on(node).labelled(Map.of("check", check));
    }

    private Map<String, String> drained() {
        return Maps.filterValues(reasons, reason -> !reason.equals("none"));
    }

    @Test
    void theCapCountsOurEarlierDrainsAndNotThoseOfOthers() {
        reasons.putAll(Map.of("n19", "cvs: old", "n20", "admin", "n01", "admin"));
        RunResult run = run("health", fault("n01", "gpu"), fault("n02", "gpu"), fault("n03", "gpu"));

        List<NodeChange> foreseen = DrainPolicy.usual().withPreview().drain(slurm, run);
        assertThat(drained()).hasSize(3);
        assertThat(DrainPolicy.usual().drain(slurm, run))
                .isEqualTo(foreseen)
                .extracting(NodeChange::kind)
                .containsExactly(NodeChange.Kind.FOREIGN, NodeChange.Kind.CHANGED, NodeChange.Kind.WITHHELD);
        assertThat(drained())
                .hasSize(4)
                .containsEntry("n01", "admin")
                .containsEntry("n02", "cvs: it is (very) hot [s:health/gpu]");
    }

    @Test
    void whoeverFindsThatOthersHaveFilledTheCapMeanwhileStepsBack() {
        onUpdate = () -> reasons.putAll(Map.of("n19", "cvs: a", "n20", "cvs: b"));

        DrainPolicy.usual().drain(slurm, run("health", fault("n01", "gpu")));

        assertThat(drained()).containsOnlyKeys("n19", "n20");
    }

    @Test
    void aNodeThatAJobFoundShortOfGpusReturnsOnceItPassesThatJob() {
        DrainPolicy.usual()
                .drain(
                        slurm,
                        run(
                                "rccl",
                                Finding.fail("gpu-count", "it has 7 GPUs")
                                        .withValue(7, 8)
                                        .on("n01")));
        assertThat(drained()).containsOnlyKeys("n01");

        DrainPolicy.usual().undrain(slurm, run("rccl"));

        assertThat(drained()).isEmpty();
    }

    @Test
    void thePreviewKnowsOfADrainThatIsInPlace() {
        RunResult run = run("health", Finding.fail("code", "it is  hot").on("n01"));
        DrainPolicy.usual().drain(slurm, run);

        assertThat(DrainPolicy.usual().withPreview().drain(slurm, run))
                .containsExactly(new NodeChange("n01", NodeChange.Kind.UNCHANGED, "cvs: it is hot [s:health]"));
    }

    @Test
    void aLoneNodeThatWasDrainedForOneOfItsOwnDevicesNeedsNoPeersToReturn() {
        RunResult four = run("health", Finding.fail("outlier", "gpu5 is slow").on("n01"));
        RunResult lone = four.toBuilder()
                .jobs(List.of(JobResult.builder()
                        .from(four.jobs().get(0))
                        .nodes(Map.of("n01", Verdict.FAIL))
                        .build()))
                .build();

        assertThat(new Vetting.Result(four, 1).faults()).containsValue("gpu5 is slow [s:health+peers]");
        assertThat(new Vetting.Result(lone, 1).faults()).containsValue("gpu5 is slow [s:health]");
    }

    @Test
    void aSecondFaultDoesNotWipeOutTheFirst() {
        DrainPolicy.usual().drain(slurm, run("fabric", fault("n01", "gpu")));
        DrainPolicy.usual().drain(slurm, run("health", fault("n01", "host")));
        DrainPolicy.usual().undrain(slurm, run("health"));

        assertThat(drained()).isEqualTo(Map.of("n01", "cvs: it is (very) hot [s:health/host s:fabric/gpu]"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cvs: hot [s:health/gpu] see /x     | CHANGED
            cvs: broken [gate!]              | CHANGED
            cvs: odd [s:health/gpu+peers]      | CHANGED
            cvs: hot [s:other/gpu]             | WITHHELD
            cvs: down [s:health/rdma]          | WITHHELD
            cvs: full [s:health/host]          | WITHHELD
            cvs: slow [s:health=gpu_matmul]    | WITHHELD
            cvs: hot [lax:health/gpu]          | WITHHELD
            cvs: seven [s:health/gpu#8]        | WITHHELD
            cvs: of the first release        | WITHHELD
            hot [s:health/gpu]                 | FOREIGN
            """)
    void aNodeReturnsOnlyIfItHasPassedWhatItFailed(String reason, NodeChange.Kind kind) {
        reasons.put("n01", reason);
        Finding skipped = ChosenChecks.skipped("no tool").on("n01").labelled(Map.of("check", "host"));

        assertThat(DrainPolicy.usual().undrain(slurm, run("health", skipped)))
                .extracting(NodeChange::kind)
                .containsExactly(kind);
        assertThat(drained().isEmpty()).isEqualTo(kind == NodeChange.Kind.CHANGED);
    }

    @Test
    void nodesThatWereDrainedForOneFaultCannotVouchForEachOther() {
        List.of("n01", "n02", "n03").forEach(node -> reasons.put(node, "cvs: odd [s:health/gpu+peers]"));

        DrainPolicy.usual().undrain(slurm, run("health"));

        assertThat(drained()).hasSize(3);
    }

    @Test
    void aReasonThatNamesNoCheckIsNotWrittenOver() {
        reasons.put("n01", "cvs: slow");

        DrainPolicy.usual().drain(slurm, run("health", fault("n01", "gpu")));

        assertThat(drained()).isEqualTo(Map.of("n01", "cvs: slow"));
    }

    @ParameterizedTest
    @CsvSource({"'', WITHHELD", "'n[19-20]', WITHHELD", "'n[10-11]', CHANGED"})
    void inANarrowedRunOnlyPeersInServiceCanVouchForANode(String peers, NodeChange.Kind kind) {
        List.of("n01", "n19", "n20").forEach(node -> reasons.put(node, "cvs: odd [s:health/gpu+peers]"));
        RunResult whole = run("health");
        RunResult narrowed = whole.toBuilder()
                .putFacts(RunResult.ONLY_NODES, "n[01-04]")
                .jobs(List.of(JobResult.builder()
                        .from(whole.jobs().get(0))
                        .putAllFacts(peers.isEmpty() ? Map.of() : Map.of(JobResult.PEERS, peers))
                        .build()))
                .build();

        assertThat(DrainPolicy.usual().undrain(slurm, narrowed))
                .extracting(NodeChange::kind)
                .containsExactly(kind);
    }

    @Test
    void aLogThatHasLostItsBeginningDoesNotShowThatAFaultIsGone() {
        reasons.put("n01", "cvs: Xid 64 [s:health/gpu]");

        DrainPolicy.usual()
                .undrain(
                        slurm,
                        run(
                                "health",
                                Finding.warning("log-lost", "it is short")
                                        .on("n01")
                                        .labelled(Map.of("check", "gpu"))));

        assertThat(drained()).containsOnlyKeys("n01");
    }

    @Test
    void aNodeThatIsDownIsLeftAloneWhateverItsReason() {
        reasons.put("n01", "cvs: hot [s:health/gpu]");
        state = "down*";

        DrainPolicy.usual().undrain(slurm, run("health"));

        assertThat(drained()).containsOnlyKeys("n01");
    }
}
