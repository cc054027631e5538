package dev.cvs.training;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.cvs.Numbers;
import dev.cvs.Plugins;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.Workload;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Series;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.translate.Translation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Real logs against the facts in their folders' indexes, and ROCm CVS's own training configurations. */
@EnabledIfEnvironmentVariable(named = "CVS_CORPUS", matches = ".+")
class CorpusTest {
    private static final ImmutableMap<String, String> TYPES = ImmutableMap.of(
            "megatron-lm",
            "megatron",
            "megatron-deepspeed",
            "megatron",
            "primus-megatron",
            "primus",
            "primus-torchtitan",
            "primus",
            "torchtitan",
            "torchtitan",
            "maxtext",
            "maxtext");
    private static final ImmutableMap<String, String> METRICS = ImmutableMap.of(
            "steps",
            "logged_steps",
            "records",
            "logged_steps",
            "first_step",
            "first_step",
            "last_step",
            "last_step",
            "planned",
            "planned_steps",
            "last_loss",
            "final_loss",
            "last_grad_norm",
            "grad_norm",
            "skipped_total",
            "skipped_steps");
    private static final ImmutableMap<String, String> CAUSES = ImmutableMap.of(
            "OOM",
            "out-of-memory",
            "`Watchdog",
            "collective-timeout",
            "`GatedRepo",
            "gated-model",
            "`CANCELLED",
            "killed",
            "`got signal",
            "killed",
            "`CUDA error",
            "gpu-error",
            "`ModuleNotFound",
            "missing-tool",
            "`Attribute",
            "crash",
            "`[rank4]: File",
            "crash");

    static Stream<Arguments> logs() throws IOException {
        List<Arguments> logs = new ArrayList<>();
        for (String name : TYPES.keySet()) {
            Path folder = Path.of(System.getenv("CVS_CORPUS"), name);
            Files.readAllLines(folder.resolve("INDEX.tsv")).stream()
                    .skip(1)
                    .map(Splitter.on('\t')::splitToList)
                    .forEach(row -> logs.add(Arguments.of(folder.resolve(row.get(0)), TYPES.get(name), row.get(3))));
        }
        return logs.stream();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("logs")
    void aLogGivesItsFactsAndItsVerdict(Path file, String type, String expected) {
        Map<String, String> facts = Pattern.compile("(?:^|; )(\\w+)=([^;]*)")
                .matcher(expected)
                .results()
                .collect(toMap(fact -> fact.group(1), fact -> fact.group(2)));
        boolean maxText = type.equals("maxtext");
        JobResult job =
                Logs.verify(type, file, maxText ? "steps=" + facts.getOrDefault("steps", facts.get("records")) : "");

        Map<String, Double> values = Logs.values(job);
        METRICS.forEach((fact, metric) -> Optional.ofNullable(facts.get(fact)).ifPresent(text -> {
            double wanted = Numbers.parse(text).orElseThrow();
            // A negative loss is a placeholder, and a log without steps has no values.
            assertThat(values.getOrDefault(metric, 0.0)).as(metric).isEqualTo(Math.max(0, wanted));
        }));
        ImmutableMap.of("last_tflops", "tflops_per_gpu", "last_tps", "tokens_per_gpu")
                .forEach((fact, name) -> {
                    if (facts.containsKey(fact)) {
                        Series series = job.series().stream()
                                .filter(each -> each.name().equals(name))
                                .findAny()
                                .orElseThrow();
                        assertThat(series.y())
                                .last()
                                .isEqualTo(Double.parseDouble(facts.get(fact).replaceFirst("/.*", "")));
                    }
                });
        String nonFinite = facts.getOrDefault("first_nonfinite", "none");
        String failure = facts.getOrDefault("failure", "none");
        boolean sound = nonFinite.equals("none")
                && failure.equals("none")
                && facts.getOrDefault("complete", "yes").equals("yes");
        assertThat(job.verdict())
                .as("%s", job.findings())
                .isEqualTo(
                        sound
                                ? Verdict.PASS
                                : failure.matches("(log just stops|`(ModuleNotFound|GatedRepo)Error).*")
                                        ? Verdict.ERROR
                                        : Verdict.FAIL);
        assertThat(job.findings().stream()
                        .filter(finding -> finding.code().equals("not-finite"))
                        .findFirst()
                        .map(finding -> finding.message().replaceFirst(".* at step (\\d+).*", "$1"))
                        .orElse("none"))
                .isEqualTo(nonFinite.replaceFirst(":.*", ""));
        CAUSES.forEach((start, code) -> {
            if (failure.startsWith(start)) {
                assertThat(job.findings()).extracting(Finding::code).contains(code);
            }
        });
        if (facts.containsKey("root_cause_rank")) {
            assertThat(job.findings())
                    .anySatisfy(finding -> assertThat(finding.labels())
                            .contains(
                                    entry("rank", facts.get("root_cause_rank")),
                                    entry("exit_code", facts.get("root_cause_exitcode"))));
        }
    }

    static List<Path> configurations() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(System.getenv("CVS_CORPUS"), "cvs-configs", "training"))) {
            return files.filter(file -> file.toString().matches(".*(?<!threshold)\\.json"))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("configurations")
    void aConfigurationRunsOnceItsBlanksAreFilledIn(Path file, @TempDir Path folder) throws IOException {
        String text = Files.readString(file);
        String limits = new ObjectMapper().readTree(text).path("threshold_json").asText();
        Files.copy(file.resolveSibling(limits), folder.resolve(limits));
        int nodes = text.contains("\"nnodes\": \"4\"") ? 4 : file.toString().contains("distributed") ? 2 : 1;
        for (String image : List.of("example/plain", "example/Primus")) {
            Path filled = Logs.write(
                    folder.resolve("config.json"),
                    text.replaceAll("\"nnodes\": \"<changeme>\"", "\"nnodes\": \"2\"")
                            .replaceAll("\"image\": \"[^\"]*\"", "\"image\": \"" + image + "\"")
                            .replace("<changeme>", "filled"));

            Translation translation = Translation.read(filled, Plugins.load(), Optional.empty());

            Suite printed = Suite.read(
                    Logs.write(folder.resolve("suite.yaml"), translation.yaml().orElseThrow()));
            assertThat(printed.toYaml()).isEqualTo(translation.suite().toYaml());
            assertThat(printed.jobs()).hasSizeGreaterThan(1).allSatisfy(job -> {
                assertThat(job.type().equals("primus")).isEqualTo(image.contains("Primus"));
                assertThat(Workload.of(job.factory(), job.config()).plan(Node.list("n[1-" + nodes + "]")))
                        .hasSize(nodes);
                assertThat(job.thresholds().isEmpty()).isEqualTo(text.contains("\"enforce_thresholds\": false"));
            });
        }
    }
}
