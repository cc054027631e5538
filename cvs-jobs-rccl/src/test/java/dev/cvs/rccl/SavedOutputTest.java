package dev.cvs.rccl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import dev.cvs.suite.LogVerifier;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SavedOutputTest {
    private static final String TABLE = Outputs.table("all_reduce", "float", 2);
    private static final String LAST_ROW = Outputs.row(4096, "float");

    @Test
    void readsEveryFigureWithItsLabelsAndLine() {
        JobResult result = verify(TABLE);

        assertThat(result.verdict()).isEqualTo(Verdict.PASS);
        assertThat(result.measurements())
                .filteredOn(measurement -> measurement
                        .labels()
                        .equals(Map.of(
                                "collective", "all_reduce", "type", "float", "size", "2048", "placement", "in-place")))
                .extracting(
                        Measurement::metric,
                        Measurement::value,
                        Measurement::unit,
                        measurement -> measurement.evidence().orElseThrow().line())
                .containsExactly(
                        tuple("bus_bw", 21.0, "GB/s", 8L),
                        tuple("alg_bw", 2.0, "GB/s", 8L),
                        tuple("time", 7.6, "us", 8L));
        assertThat(values(result, "peak_bus_bw")).containsExactly(40.0, 41.0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {" 0: ", "[1,0]<stdout>:", "2026-01-02T03:04:05.6Z ", "[pod/job-0/main] ", "node7: ", "\033[32m"})
    void aLaunchersPrefixChangesNothing(String prefix) {
        JobResult result =
                verify(TABLE.lines().map(line -> prefix + line + "\r\n").collect(joining()));

        assertThat(result.verdict()).isEqualTo(Verdict.PASS);
        assertThat(values(result, "bus_bw")).isEqualTo(values(verify(TABLE), "bus_bw"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "9node:7:7 [0] NCCL INFO x -> 3\n",
                "[2026-01-02 03:04:05] 9node:7:7 [0] init.cc:1 NCCL WARN y\n",
                "other:7:7 [0] NCCL INFO No such file or directory\n"
            })
    void debugTextInsideARowChangesNothing(String debug) {
        JobResult result =
                verify(TABLE.replace("  -1", "  -1" + debug + debug).replace("  0  7.6", "  0" + debug + "  7.6"));

        assertThat(result.findings()).isEmpty();
        assertThat(values(result, "bus_bw")).isEqualTo(values(verify(TABLE), "bus_bw"));
    }

    @Test
    void furtherColumnsChangeNothing() {
        String wider = TABLE.replace("#wrong", "#wrong esttime").replace(".00  0", ".00  0  99");

        assertThat(values(verify(wider), "bus_bw")).isEqualTo(values(verify(TABLE), "bus_bw"));
    }

    static Stream<Arguments> spoiledTables() {
        return Stream.of(
                Arguments.of(TABLE.replace("41.00  0", "41.00  5"), Verdict.FAIL, "wrong-values"),
                Arguments.of(TABLE.replace("0 OK", "2 FAILED"), Verdict.FAIL, "wrong-values"),
                Arguments.of(
                        TABLE.replace("#wrong", "error").replace("41.00  0", "41.00  2e-01*"),
                        Verdict.FAIL,
                        "wrong-values"),
                Arguments.of(TABLE.replace("41.00  0", "41.00  junk"), Verdict.ERROR, "unreadable"),
                Arguments.of(TABLE.replace("41.00", "-nan"), Verdict.FAIL, "not-finite"),
                Arguments.of(TABLE.replace(LAST_ROW, ""), Verdict.FAIL, "sizes"),
                Arguments.of(TABLE.replace(Outputs.row(2048, "float"), ""), Verdict.FAIL, "sizes"),
                Arguments.of(TABLE.replace("  7.6  2.00  41.00  0", ""), Verdict.FAIL, "sizes"),
                Arguments.of(TABLE + "9node: Test NCCL failure common.cu:1 'x'\n", Verdict.FAIL, "collective-error"),
                Arguments.of(TABLE + TABLE.substring(0, TABLE.indexOf("# nThread")), Verdict.ERROR, "no-results"),
                Arguments.of(TABLE.substring(0, TABLE.indexOf(LAST_ROW)) + TABLE, Verdict.FAIL, "incomplete"),
                Arguments.of(TABLE.replace("23.3", "23.3 FAILED"), Verdict.FAIL, "threshold"),
                Arguments.of("", Verdict.ERROR, "no-results"),
                Arguments.of("[]", Verdict.ERROR, "no-results"),
                Arguments.of("bash: all_reduce_perf: command not found\n", Verdict.ERROR, "no-results"));
    }

    @ParameterizedTest
    @MethodSource("spoiledTables")
    void neverPasses(String text, Verdict verdict, String code) {
        JobResult result = verify(text);

        assertThat(result.verdict()).isEqualTo(verdict);
        assertThat(result.findings()).extracting(Finding::code).contains(code);
    }

    @Test
    void noCutThatLosesTheClosingEvidencePasses() {
        String json = Outputs.array(Outputs.records("AllReduce", "float"));
        IntStream.range(0, TABLE.indexOf("0 OK") + 3)
                .forEach(end -> assertThat(verify(TABLE.substring(0, end)).verdict())
                        .as("table cut at %d", end)
                        .isNotEqualTo(Verdict.PASS));
        IntStream.range(0, json.indexOf(']'))
                .forEach(end -> assertThat(verify(json.substring(0, end)).verdict())
                        .as("array cut at %d", end)
                        .isNotEqualTo(Verdict.PASS));
    }

    @Test
    void validationThatWasOffIsAWarningAndNotZeroWrong() {
        JobResult result =
                verify(TABLE.replace("validation: 1", "validation: 0").replace(".00  0", ".00  N/A"));

        assertThat(result.verdict()).isEqualTo(Verdict.PASS);
        assertThat(result.findings()).extracting(Finding::code).containsExactly("unvalidated");
        assertThat(values(result, "wrong")).isEmpty();
    }

    @Test
    void sizesThatWereRoundedDownToFitTheRanksCount() {
        assertThat(verify(Outputs.table("all_gather", "float", 3)
                                .replace("  1024  ", "  1008  ")
                                .replace("  4096  ", "  4080  "))
                        .findings())
                .isEmpty();
    }

    @Test
    void jsonIsReadAsAnArrayOrAsLines() {
        List<String> records = Outputs.records("All_Reduce", "float");
        for (String text : List.of(
                Outputs.array(records),
                String.join("\n", records),
                "[" + String.join(",", records) + "]",
                Outputs.array(records).replace(", ", ",\n  "))) {
            JobResult result = verify(text);

            assertThat(result.verdict()).isEqualTo(Verdict.PASS);
            assertThat(values(result, "peak_bus_bw")).containsExactly(40.004, 41.004);
            assertThat(result.measurements())
                    .isNotEmpty()
                    .allMatch(measurement ->
                            measurement.labels().get("collective").equals("all_reduce"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "wrong":"0"}]   | "wrong":5}]      | FAIL
            "wrong":"0"}]   | "wrong":"junk"}] | ERROR
            "busBw":41.004  | "busBw":-nan     | FAIL
            "busBw":41.004, | ' '              | ERROR
            "name":"Reduce" | "name":"Reduce." | ERROR
            """)
    void aSpoiledRecordNeverPasses(String good, String bad, Verdict verdict) {
        assertThat(verify(("[" + String.join(",", Outputs.records("Reduce", "half")) + "]").replace(good, bad))
                        .verdict())
                .isEqualTo(verdict);
    }

    @ParameterizedTest
    @CsvSource({
        "ranks,2,PASS",
        "ranks,4,FAIL",
        "max_size,4KiB,PASS",
        "max_size,8KiB,FAIL",
        "min_size,512,FAIL",
        "collective,AllReduce,PASS",
        "collective,alltoall,FAIL",
        "type,half,FAIL"
    })
    void settingsSayWhatWasAskedFor(String key, String value, Verdict verdict) {
        assertThat(verify(TABLE, Map.of(key, value)).verdict()).isEqualTo(verdict);
    }

    static List<Double> values(JobResult result, String metric) {
        return result.measurements().stream()
                .filter(measurement -> measurement.metric().equals(metric))
                .map(Measurement::value)
                .toList();
    }

    private static JobResult verify(String text) {
        return verify(text, Map.of());
    }

    private static JobResult verify(String text, Map<String, String> settings) {
        try {
            Path file = Files.writeString(Files.createTempFile("rccl", ".log"), text);
            try {
                return LogVerifier.of(new RcclJobFactory(), settings)
                        .verify(List.of(file))
                        .jobs()
                        .get(0);
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
