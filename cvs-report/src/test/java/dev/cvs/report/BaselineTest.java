package dev.cvs.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.cvs.ConfigException;
import dev.cvs.report.internal.shared.Baseline;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeOrchestrator;
import dev.cvs.testkit.FakeReply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BaselineTest {
    private static final String JOB = """
              - name: %s
                type: command
                config: {run: bench, metrics: [{name: rate, pattern: 'rate (\\S+)', better: higher}, {name: lag, pattern: 'lag (\\S+)', better: lower}]}
            """;
    private static final Percent MARGIN = new Percent(10);

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"100 100 100 100", "100"})
    void theLimitsLieAMarginFromTheUsualValue(String rates) throws IOException {
        Baseline baseline = Baseline.of(run(JOB.formatted("a"), rates), MARGIN, Set.of());

        assertThat(baseline.jobs().get(0).thresholds())
                .containsExactly(
                        Threshold.on("rate").min(90).build(),
                        Threshold.on("lag").max(11).build());
        assertThat(baseline.notes()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"100 100 100 20", "100 20", "100 100 20 20", "100 100 100 40 40 40 40 40", "70 100 101 108 109"})
    void aRunWithASlowNodeIsNoBaseline(String rates) throws IOException {
        RunResult uneven = run(JOB.formatted("a"), rates);

        assertThatThrownBy(() -> Baseline.of(uneven, MARGIN, Set.of())).hasMessageContaining("That is no good run");
    }

    @Test
    void aBaselinePassesTheRunThatItWasMadeFrom() throws IOException {
        String rates = "100 100 101 86";
        Baseline baseline = Baseline.of(run(JOB.formatted("a"), rates), MARGIN, Set.of());
        Files.writeString(folder.resolve("limits.yaml"), baseline.toYaml());

        assertThat(baseline.notes()).anyMatch(note -> note.contains("86 on n4"));
        assertThat(run(JOB.formatted("a") + "    thresholds: limits.yaml\n", rates)
                        .verdict())
                .isEqualTo(Verdict.PASS);
    }

    @Test
    void theMarginWidensWhereValuesScatter() throws IOException {
        Baseline baseline = Baseline.of(
                run(JOB.formatted("a"), "85 90 93 95 97 99 100 103 105 107 110 115"), MARGIN, Set.of("rate"));

        assertThat(baseline.jobs().get(0).thresholds())
                .singleElement()
                .matches(limit -> limit.min().orElseThrow() < 85 && limit.min().orElseThrow() >= 50);
    }

    @Test
    void eachJobAndCellOfASuiteTakesItsOwnLimits() throws IOException {
        String first = JOB.formatted("a") + "    matrix: {SCALE: [1, 10]}\n";
        Baseline baseline = Baseline.of(run(first + JOB.formatted("b"), "100 100 100"), MARGIN, Set.of());
        Files.writeString(folder.resolve("limits.yaml"), baseline.toYaml());
        String gated = first + "    thresholds: limits.yaml\n" + JOB.formatted("b") + "    thresholds: limits.yaml\n";

        assertThat(run(gated, "100 95 100").verdict()).isEqualTo(Verdict.PASS);
        assertThat(run(gated, "100 85 100").jobs())
                .hasSize(3)
                .allMatch(job -> job.nodes().values().stream()
                        .toList()
                        .equals(List.of(Verdict.PASS, Verdict.FAIL, Verdict.PASS)));
        assertThatThrownBy(() -> run(gated.replace("name: b\n", "name: c\n"), "100"))
                .hasMessageContaining("it has no job named 'c' among a, b");
    }

    @Test
    void whatDidNotPassGivesNoLimit() throws IOException {
        RunResult failed = run(JOB.formatted("a") + "    thresholds: {metric: rate, min: 500}\n", "100 100");

        assertThatThrownBy(() -> Baseline.of(failed, MARGIN, Set.of()))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("nothing passed");
    }

    private RunResult run(String jobs, String rates) throws IOException {
        List<String> each = Splitter.on(' ').splitToList(rates);
        FakeOrchestrator cluster = FakeOrchestrator.of("n[1-" + each.size() + "]")
                .reply(command -> true, command -> {
                    double rate = Double.parseDouble(
                                    each.get(Integer.parseInt(command.env().get("CVS_NODE_RANK"))))
                            * Integer.parseInt(command.env().getOrDefault("SCALE", "1"));
                    return FakeReply.printing("rate " + rate + "\nlag " + 1000 / rate + "\n");
                });
        return cluster.runner().run(Suite.read(Files.writeString(folder.resolve("suite.yaml"), "jobs:\n" + jobs)));
    }
}
