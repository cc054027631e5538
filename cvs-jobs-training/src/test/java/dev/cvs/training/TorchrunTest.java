package dev.cvs.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.base.Joiner;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Node;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.LogVerifier;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeJob;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The verdicts of {@code torchrun}, on the lines that {@code transformer.py} prints. The lab runs the program itself. */
class TorchrunTest {
    private static final String PATTERN =
            "step_pattern: 'it (?<step>\\d+) objective (?<loss>[\\d.]+)( norm (?<grad_norm>[\\d.]+))?'";

    /** Nodes with two GPUs each, whose logs the function may change. */
    static FakeOrchestrator cluster(int nodes, BinaryOperator<String> change) {
        FakeOrchestrator cluster = FakeOrchestrator.of("n[1-" + nodes + "]");
        for (String node : Node.names(cluster.nodes())) {
            cluster.on(List.of(node)).training(2, FakeReply.printing(change.apply(node, log(node, 2 * nodes))));
        }
        return cluster;
    }

    @Test
    void twinsThatAgreePassWithEachDevicesTimes() {
        JobResult job = run(cluster(3, (node, log) -> log), "");

        assertThat(job.findings()).noneMatch(Finding::blocks);
        assertThat(job.nodes().values()).containsOnly(Verdict.PASS);
        assertThat(job.measurements())
                .filteredOn(value -> value.metric().equals("compute_time"))
                .hasSize(6);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            n2     | device=1 compute=1.00 | device=1 compute=1.30 | straggler         | PASS FAIL PASS
            n2     | device=1 compute=1.00 | device=1 compute=1.20 |                   | PASS PASS PASS
            n[12]  | compute=1.00          | compute=2.00          | straggler         | FAIL FAIL PASS
            n2     | device=1 after=aaaa   | device=1 after=NODE   | silent-corruption | PASS FAIL PASS
            n[12]  | (\\d) (\\w+)=aaaa     | $1 $2=NODE$1          | silent-corruption | FAIL FAIL PASS
            n[123] | (\\d) (\\w+)=aaaa     | $1 $2=NODE$1          | silent-corruption | ERROR ERROR ERROR
            n[123] | (\\d) (\\w+)=aaaa     | $1 $2=NODE$1$2        | silent-corruption | ERROR ERROR ERROR
            n2     | =aaaa                 | =bbbb                 | nodes-differ      | PASS ERROR PASS
            n2     | aaaa model=gpu X      | bbbb model=gpu Y      |                   | PASS PASS PASS
            n2     | cvs-.* device=1 .*    | ''                    | not-measured      | PASS ERROR PASS
            n2     | cvs-.* device=1 aft.* | ''                    | not-measured      | PASS ERROR PASS
            n[123] | cvs-(times).*         | ''                    | not-measured      | ERROR ERROR ERROR
            n[123] | ranks=6               | ranks=2               | other-run         | ERROR ERROR ERROR
            """)
    void eachDeviceIsHeldToItsTwins(String nodes, String was, String is, String code, String verdicts) {
        JobResult job = run(
                cluster(3, (node, log) -> node.matches(nodes) ? log.replaceAll(was, is.replace("NODE", node)) : log),
                "");

        assertThat(job.findings().stream()
                        .filter(Finding::blocks)
                        .map(Finding::code)
                        .distinct())
                .containsExactlyElementsOf(Stream.ofNullable(code).toList());
        assertThat(Joiner.on(' ').join(job.nodes().values())).isEqualTo(verdicts);
    }

    @Test
    void aWrongResultIsNamedAlthoughItsNanEndsTheRun() {
        JobResult job = run(
                cluster(
                        3,
                        (node, log) -> (node.equals("n3")
                                        ? log.replace("device=0 before=aaaa", "device=0 before=ffff")
                                        : log)
                                .replaceFirst(
                                        "(?s)cvs-step 3 .*",
                                        "cvs-step 3 loss=nan grad_norm=nan seconds=1 tokens=1 tflops=1 gib=1;\n")),
                "");

        assertThat(job.findings())
                .filteredOn(Finding::blocks)
                .extracting(Finding::code, Finding::node, Finding::labels)
                .containsExactly(
                        tuple("not-finite", Optional.empty(), Map.of()),
                        tuple("silent-corruption", Optional.of("n3"), Map.of("device", "0")));
    }

    @Test
    void aSavedLogNamesTheStragglerToo(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("all.log"), log("n1", 4) + log("n2", 4).replace("compute=1.00", "compute=3.00"));

        assertThat(LogVerifier.of(new TorchrunJobFactory(), Map.of())
                        .verify(List.of(file))
                        .failedNodes())
                .containsExactly("n2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            it 1 objective 3;it 2 objective 2;it 3 objective 1                   | PASS  |
            it 0 objective 3;it 1 objective 2;it 2 objective 1                   | PASS  |
            it 1 objective 3;it 2 objective 2;it 3 objective 1 best inf;INF done | PASS  |
            it 1 objective 3;it 2 objective 2                                    | FAIL  | incomplete
            it 1 objective 3;it 2 objective nan;it 3 objective 1                 | FAIL  | not-finite
            it 1 objective 3 norm 2;it 2 objective 2 norm Inf;it 3 objective 1   | FAIL  | not-finite
            nothing of use                                                       | ERROR | no-steps
            """)
    void aScriptIsJudgedByItsPatternEvenIfThatKnowsOnlyDigits(String lines, Verdict verdict, String code) {
        FakeOrchestrator cluster =
                FakeOrchestrator.of("n[1-2]").training(2, FakeReply.printing(lines.replace(';', '\n') + "\n"));

        JobResult job = run(cluster, "script: /own.py, steps: 3, " + PATTERN);

        assertThat(job.verdict()).isEqualTo(verdict);
        assertThat(job.findings().stream().filter(Finding::blocks).map(Finding::code))
                .containsExactlyElementsOf(Stream.ofNullable(code).toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            script: a.py                                                 | script needs step_pattern
            script: a.py, step_pattern: '(?<step>\\d+)'                   | needs the groups
            script: a.py, step_pattern: '(?<step>\\d+) (?<los>\\S+)'       | did you mean 'loss'
            script: a.py, step_pattern: '(?<step>1)(?<loss>2)', layers: 2 | layers is for the bundled model
            hidden_size: 100                                             | multiple of 64
            steps: 3                                                     | no straggler could be told
            steps: 30, master_port: 0                                    | master_port must be from
            """)
    void keysThatCouldNotWorkAreRefused(String keys, String message) {
        assertThatThrownBy(() -> suite(keys))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aFakeCrashGivesTheVerdictsOfARealOne() {
        FakeOrchestrator real = cluster(3, (node, log) -> "");
        real.training(
                2,
                FakeReply.printing(log("n1", 6).replaceFirst("(?s)cvs-step 3 .*", ""))
                        .hang());
        real.on(List.of("n3"))
                .training(
                        2,
                        FakeReply.ok()
                                .pause(Duration.ofSeconds(1))
                                .print("Segmentation fault\n")
                                .exit(139));
        FakeOrchestrator fake =
                FakeOrchestrator.of("n[1-3]").job("torchrun", FakeJob.ok().crashOn("n3"));

        assertThat(run(fake, "").nodes())
                .containsEntry("n3", Verdict.FAIL)
                .isEqualTo(run(real, "").nodes());
    }

    private static JobResult run(FakeOrchestrator cluster, String keys) {
        return cluster.runner().run(suite(keys)).jobs().get(0);
    }

    private static Suite suite(String keys) {
        return Suite.parse("jobs: [{type: torchrun, config: {" + keys + "}}]");
    }

    private static String log(String node, int ranks) {
        String who = "node=" + node + " device=";
        return "cvs-train ranks=" + ranks + " steps=30 bf16;\n"
                + Logs.steps(0, 1, device -> "cvs-checksum " + who + device + " before=aaaa model=gpu X;\n")
                + Logs.steps(
                        1,
                        30,
                        step -> "cvs-step " + step + " loss=" + 5.0 / step
                                + " grad_norm=1.2 seconds=1.1 tokens=7000 tflops=400 gib=30.5;\n")
                + Logs.steps(
                        0,
                        1,
                        device -> "cvs-times " + who + device + " compute=1.00 wait=0.10;\n" + "cvs-checksum " + who
                                + device + " after=aaaa model=gpu X;\n");
    }
}
