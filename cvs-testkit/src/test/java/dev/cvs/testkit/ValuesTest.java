package dev.cvs.testkit;

import static dev.cvs.testkit.Jobs.running;
import static dev.cvs.testkit.Jobs.suite;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.job.Outcome;
import dev.cvs.job.ScriptJobFactory;
import dev.cvs.log.LogLine;
import dev.cvs.result.BestCell;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.suite.Suite;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Suites, clusters and results as values: parsed from text, equal when they say the same, and with the usual Java types. */
class ValuesTest {
    enum Stage {
        WARM_UP,
        MAIN
    }

    record Usual(
            float rate,
            short small,
            char letter,
            BigDecimal exact,
            URI uri,
            UUID id,
            Instant moment,
            LocalDate day,
            ZoneId zone,
            File file,
            Set<String> tags,
            Map<Stage, Integer> steps,
            Map<String, Object> deepspeed,
            boolean useFP16) {}

    record Odd(StringBuilder text) {}

    static final class Type<C> extends ScriptJobFactory<C> {
        Type(Class<C> configClass) {
            super("own", "A type of the test's.", configClass);
        }

        @Override
        protected String script(C config) {
            return ":";
        }

        @Override
        protected void judge(C config, String node, List<LogLine> output, Outcome.Builder outcome) {
            outcome.addChecked(node);
        }
    }

    private static final String SUITE = """
            jobs:
              - type: own
                nodes: n[2-3],n1
                config:
                  rate: 0.1
                  small: 7
                  letter: x
                  exact: 1.10
                  uri: https://example.org/a?b=c
                  id: 123e4567-e89b-12d3-a456-426614174000
                  moment: 2026-01-02T03:04:05Z
                  day: 2026-01-02
                  zone: Europe/Oslo
                  file: /data/set
                  tags: [b, a]
                  steps: {warm-up: 2, main: 10}
                  deepspeed: {zero: {stage: 3, size: 5e8, on: true}, batch: auto, name: "12", none: null, big: 5000000000, l: [1, []]}
                  use_fp16: true
            """;

    private final Plugins plugins = Plugins.load().with(new Type<>(Usual.class));

    @Test
    void aRecordTakesTheUsualTypesAndReadsBackEqual() {
        Suite suite = Suite.parse("\uFEFF" + SUITE, plugins);
        Usual config = (Usual) suite.jobs().get(0).config();

        assertThat(config.rate()).isEqualTo(0.1f);
        assertThat(config.steps()).containsEntry(Stage.WARM_UP, 2);
        assertThat(config.deepspeed())
                .containsEntry("zero", Map.of("stage", 3, "size", 5e8, "on", true))
                .containsEntry("name", "12")
                .containsEntry("none", null)
                .containsEntry("big", 5_000_000_000L);
        assertThat(suite.toYaml()).contains("rate: 0.1\n").doesNotContain("given in code", "&id");
        assertThat(Suite.parse(suite.toYaml(), Plugins.load().with(new Type<>(Usual.class))))
                .isEqualTo(suite)
                .hasSameHashCodeAs(suite);
        assertThat(Suite.parse(SUITE.replace("use_fp16", "use_f_p16"), plugins)).isEqualTo(suite);
    }

    @Test
    void aBadValueBlamesItsLineAndABadTypeItsClass() {
        assertThatThrownBy(() -> Suite.parse(
                        SUITE.replace("day: 2026-01-02", "day: soon").replace("0.1", "1e99"), plugins))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("suite:5: rate", "suite:12: day");
        assertThatThrownBy(
                        () -> Suite.parse("jobs: {type: own, config: {text: a}}", plugins.with(new Type<>(Odd.class))))
                .hasMessageContaining("the configuration class gives text the type java.lang.StringBuilder");
    }

    @Test
    void aPlanIsFoundByAJobThatWasBuiltAgain() {
        assertThat(FakeOrchestrator.of("n1").runner().plan(suite(running("a", "a"))))
                .containsKey(running("a", "a").build());
    }

    @Test
    void aClusterParsesAndCanBeChanged() {
        assertThat(Cluster.parse("{orchestrator: local, nodes: 'n[1-2]'}").toBuilder()
                        .workDir("/srv")
                        .build())
                .isEqualTo(Cluster.builder()
                        .orchestrator("local")
                        .nodes(Node.list("n[1-2]"))
                        .workDir("/srv")
                        .build());
        assertThatThrownBy(() -> Cluster.parse("nodse: n1")).hasMessageContaining("cluster:1");
    }

    @ParameterizedTest
    @EnumSource(names = {"FOREVER", "MILLENNIA"})
    void aTimeThatStandsForNeverIsRefusedWhenItIsGiven(ChronoUnit unit) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> running("a", "a").timeout(unit.getDuration()).build())
                .withMessage("timeout cannot be more than 3650d");
    }

    @Test
    void aMapperOfTheUsersOwnLosesNothingOfAResult() throws IOException {
        RunResult plain =
                FakeResult.on("n1").job("a", FakeJob.ok().measure("x", 1)).build();
        JobResult job = JobResult.builder()
                .from(plain.jobs().get(0))
                .addThresholds(Threshold.on("x").ratioTo("y").max(2).build())
                .build();
        RunResult result = plain.toBuilder()
                .jobs(List.of(job))
                .addBest(new BestCell("a", Map.of(), job.measurements().get(0), 3))
                .build();

        ObjectMapper own =
                new ObjectMapper().findAndRegisterModules().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

        assertThat(own.readValue(result.toJson(), RunResult.class)).isEqualTo(result);
    }
}
