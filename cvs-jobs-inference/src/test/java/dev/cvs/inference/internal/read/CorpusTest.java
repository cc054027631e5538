package dev.cvs.inference.internal.read;

import static dev.cvs.inference.Results.values;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.cvs.inference.Results;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The readers on other people's real output, against the facts in each folder's index. */
@EnabledIfEnvironmentVariable(named = "CVS_CORPUS", matches = ".+")
class CorpusTest {
    private static final Pattern FACT = Pattern.compile("(?:^|; )([^=;]+)=([^;]+)");

    private record Sample(Path file, Map<String, String> facts) {
        List<String> each(String fact) {
            return Splitter.on(',').splitToList(facts.get(fact));
        }

        @Override
        public String toString() {
            return file.getFileName().toString();
        }
    }

    static Stream<Sample> benchmarks() throws IOException {
        return Stream.concat(samples("vllm-bench"), samples("sglang-bench"));
    }

    static Stream<Sample> servers() throws IOException {
        return Stream.concat(samples("vllm-server"), samples("sglang-server"));
    }

    static Stream<Sample> pages() throws IOException {
        return samples("vllm-metrics");
    }

    static Stream<Sample> evaluations() throws IOException {
        return samples("lm-eval");
    }

    @ParameterizedTest
    @MethodSource("benchmarks")
    void aBenchmarkGivesItsFiguresAndFailsIfARequestDid(Sample sample) {
        JobResult job = Results.verify(sample.file());

        for (String metric :
                List.of("completed", "output_throughput", "median_ttft_ms", "mean_ttft_ms", "p99_ttft_ms")) {
            if (sample.facts().containsKey(metric)) {
                assertThat(values(job, metric))
                        .as(metric)
                        .isEqualTo(Lists.transform(sample.each(metric), Double::valueOf));
            }
        }
        List<Double> failed = Streams.zip(
                        sample.each("num_prompts").stream().filter(count -> !count.equals("absent")),
                        sample.each("completed").stream(),
                        (sent, completed) -> Double.parseDouble(sent) - Double.parseDouble(completed))
                .toList();
        assertThat(values(job, "failed").stream().filter(count -> count > 0))
                .containsExactlyElementsOf(
                        failed.stream().filter(count -> count > 0).toList());
        assertThat(job.verdict()).isEqualTo(failed.stream().anyMatch(count -> count > 0) ? Verdict.FAIL : Verdict.PASS);
    }

    @ParameterizedTest
    @MethodSource("servers")
    void aServerLogGivesItsReadyLineOrItsRootCause(Sample sample) {
        JobResult job = Results.verify(sample.file());

        if (sample.facts().get("ready").startsWith("yes")) {
            assertThat(job.verdict()).isEqualTo(Verdict.PASS);
            assertThat(job.measurements().get(0).evidence().orElseThrow().line())
                    .hasToString(sample.facts()
                            .getOrDefault("fired_up_line", sample.facts().get("startup_complete_line")));
        } else {
            assertThat(job.verdict()).isEqualTo(Verdict.FAIL);
            assertThat(job.findings())
                    .singleElement()
                    .satisfies(finding -> assertThat(
                                    finding.evidence().orElseThrow().text())
                            .contains(Splitter.on('`')
                                    .splitToList(sample.facts().get("failure"))
                                    .get(1)));
        }
        assertThat(job.facts().containsKey("vllm"))
                .isEqualTo(sample.file().toString().contains("vllm-server"));
    }

    @ParameterizedTest
    @MethodSource("pages")
    void aMetricsPageGivesItsSamples(Sample sample) throws IOException {
        MetricsPage scrape = MetricsPage.of(List.of(Files.readString(sample.file())));

        assertThat(scrape.size()).hasToString(sample.facts().get("samples"));
        Maps.filterKeys(sample.facts(), name -> name.contains("vllm:"))
                .forEach((name, value) -> assertThat(scrape.sum(name.replaceAll("^sum\\(|\\)$", "")))
                        .hasValue(Double.parseDouble(value)));
        JobResult job = Results.verify(sample.file());
        assertThat(job.verdict()).isEqualTo(Verdict.PASS);
        assertThat(values(job, "p50_queue_time_ms").get(0))
                .isLessThanOrEqualTo(2 * values(job, "mean_queue_time_ms").get(0));
    }

    @ParameterizedTest
    @MethodSource("evaluations")
    void anEvaluationGivesEveryScore(Sample sample) {
        JobResult job = Results.verify(sample.file());
        Map<String, Double> scores = job.measurements().stream()
                .collect(toMap(
                        score -> score.labels().get("task") + "["
                                + score.labels().get("measure") + score.metric().replace("accuracy", "") + ","
                                + score.labels().get("filter") + "]",
                        Measurement::value));

        assertThat(scores)
                .containsAllEntriesOf(Maps.transformValues(
                        Maps.filterKeys(sample.facts(), name -> name.contains("[")), Double::valueOf));
        assertThat(job.measurements().stream()
                        .map(score -> score.labels().get("task"))
                        .distinct()
                        .count())
                .hasToString(sample.facts().get("result_entries"));
        assertThat(job.verdict())
                .isEqualTo(scores.values().stream().allMatch(Double::isFinite) ? Verdict.PASS : Verdict.FAIL);
    }

    private static Stream<Sample> samples(String name) throws IOException {
        Path folder = Path.of(System.getenv("CVS_CORPUS"), name);
        return Files.readAllLines(folder.resolve("INDEX.tsv")).stream()
                .skip(1)
                .map(Splitter.on('\t')::splitToList)
                .map(row -> new Sample(
                        folder.resolve(row.get(0)),
                        FACT.matcher(row.get(3))
                                .results()
                                .collect(toMap(fact -> fact.group(1), fact -> fact.group(2)))));
    }
}
