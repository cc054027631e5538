package dev.cvs.rccl;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import dev.cvs.suite.LogVerifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Real output from other people's clusters, against the facts that each folder's index lists. */
@EnabledIfEnvironmentVariable(named = "CVS_CORPUS", matches = ".+")
class CorpusTest {
    static List<Arguments> files() throws IOException {
        List<Arguments> files = new ArrayList<>();
        for (String tool : List.of("nccl-tests", "rccl-tests")) {
            Path folder = Path.of(System.getenv("CVS_CORPUS"), tool);
            Files.readAllLines(folder.resolve("INDEX.tsv")).stream()
                    .skip(1)
                    .map(Splitter.on('\t')::splitToList)
                    .forEach(row -> files.add(
                            Arguments.of(folder.resolve(row.get(0)), row.get(3).replaceFirst(" \\| .*", ""))));
        }
        return files;
    }

    @ParameterizedTest
    @MethodSource("files")
    void getsTheFactsAndTheVerdict(Path file, String facts) {
        JobResult result = LogVerifier.of(new RcclJobFactory(), Map.of())
                .verify(List.of(file))
                .jobs()
                .get(0);

        boolean faulty = Pattern.compile("FAILED|complete=no|wrong>0=[1-9]")
                .matcher(facts)
                .find();
        assertThat(result.verdict()).as("%s", result.findings()).isEqualTo(faulty ? Verdict.FAIL : Verdict.PASS);
        List<MatchResult> runs =
                Pattern.compile("run(\\d+)\\{([^}]*)}").matcher(facts).results().toList();
        if (runs.isEmpty()) {
            check(result, result.measurements(), facts);
        }
        runs.forEach(run -> check(
                result,
                result.measurements().stream()
                        .filter(measurement ->
                                run.group(1).equals(measurement.labels().get("run")))
                        .toList(),
                run.group(2)));
    }

    private static void check(JobResult result, List<Measurement> run, String facts) {
        Map<String, String> fact = Splitter.on("; ")
                .splitToStream(facts)
                .collect(toMap(text -> text.replaceFirst("=[^=]*$", ""), text -> text.replaceFirst(".*=", "")));
        assertThat(values(run, "ranks", "")).containsExactly(Double.valueOf(fact.get("ranks")));
        if (fact.containsKey("records")) {
            assertThat(values(run, "bus_bw", "")).hasSize(Integer.parseInt(fact.get("records")));
            assertThat(run.stream()
                            .flatMap(measurement ->
                                    Stream.ofNullable(measurement.labels().get("type")))
                            .distinct())
                    .hasSize(Integer.parseInt(fact.get("types")));
            assertThat(run.get(0).labels().get("collective").replace("_", "")).isEqualToIgnoringCase(fact.get("name"));
        } else {
            assertThat(values(run, "bus_bw", "out-of-place")).hasSize(Integer.parseInt(fact.get("rows")));
            assertThat(values(run, "avg_bus_bw", ""))
                    .isEqualTo(
                            fact.get("avg busbw").equals("absent")
                                    ? List.of()
                                    : List.of(Double.valueOf(fact.get("avg busbw"))));
        }
        for (String placement : List.of("out-of-place", "in-place")) {
            Optional.ofNullable(fact.get("peak " + placement + " busbw"))
                    .map(Splitter.on(' ')::splitToList)
                    .ifPresent(peak -> {
                        assertThat(Collections.max(values(run, "peak_bus_bw", placement)))
                                .isEqualTo(Double.valueOf(peak.get(0)));
                        assertThat(run)
                                .anyMatch(measurement -> measurement.metric().equals("bus_bw")
                                        && measurement.value() == Double.parseDouble(peak.get(0))
                                        && (peak.size() == 1
                                                || measurement
                                                        .labels()
                                                        .get("size")
                                                        .equals(peak.get(3))));
                    });
        }
        boolean unvalidated = Integer.toString(values(run, "bus_bw", "").size()).equals(fact.get("N/A check cells"));
        assertThat(result.findings().stream().anyMatch(finding -> finding.code().equals("unvalidated")))
                .isEqualTo(unvalidated);
        if (fact.containsKey("wrong sum")) {
            assertThat(values(run, "wrong", ""))
                    .isEqualTo(unvalidated ? List.of() : List.of(Double.valueOf(fact.get("wrong sum"))));
        }
    }

    private static List<Double> values(List<Measurement> run, String metric, String placement) {
        return run.stream()
                .filter(measurement -> measurement.metric().equals(metric))
                .filter(measurement -> placement.isEmpty()
                        || placement.equals(measurement.labels().get("placement")))
                .map(Measurement::value)
                .toList();
    }
}
