package dev.cvs.report.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import dev.cvs.log.LogLine;
import dev.cvs.report.internal.shared.CsvText;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.JobResult;
import dev.cvs.result.Reporter;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;

/** {@code measurements.csv}: one row for each measurement, and one column for each label. */
public final class CsvReporter implements Reporter {
    private static final ImmutableList<String> COLUMNS = ImmutableList.of(
            "job", "type", "node", "rack", "metric", "value", "unit", "better", "min", "max", "status", "log", "line");

    public CsvReporter() {}

    @Override
    public String fileName() {
        return "measurements.csv";
    }

    @Override
    public void write(RunResult result, OutputStream out) throws IOException {
        Set<String> labels = new LinkedHashSet<>();
        for (JobResult job : result.jobs()) {
            labels.addAll(job.labels().keySet());
            job.measurements()
                    .forEach(measurement -> labels.addAll(measurement.labels().keySet()));
        }
        Writer csv = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        write(csv, Stream.concat(COLUMNS.stream(), labels.stream().map(label -> text("label." + label))));
        for (JobResult job : result.jobs()) {
            for (MetricReading reading : Readings.of(job)) {
                write(
                        csv,
                        Stream.concat(
                                cells(result, job, reading),
                                labels.stream()
                                        .map(label -> text(reading.labels().getOrDefault(label, "")))));
            }
        }
        csv.flush();
    }

    private static void write(Writer csv, Stream<String> cells) throws IOException {
        csv.write(CsvText.row(cells));
    }

    private static Stream<String> cells(RunResult run, JobResult job, MetricReading reading) {
        Optional<LogLine> evidence = reading.measurement().evidence();
        return Stream.of(
                text(job.name()),
                text(job.type()),
                text(reading.node()),
                text(run.racks().getOrDefault(reading.node(), "")),
                text(reading.metric().name()),
                number(reading.value()),
                text(reading.measurement().unit()),
                Ascii.toLowerCase(reading.metric().better().name()),
                number(reading.min()),
                number(reading.max()),
                reading.failed()
                        ? "failed"
                        : reading.gates().stream().anyMatch(Threshold::bounded) ? "gated" : "ungated",
                text(evidence.map(LogLine::file).orElse("")),
                evidence.map(line -> Long.toString(line.line())).orElse(""));
    }

    private static String number(OptionalDouble value) {
        return value.isPresent() ? number(value.getAsDouble()) : "";
    }

    private static String number(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value).stripTrailingZeros().toPlainString()
                : Double.toString(value);
    }

    private static String text(String value) {
        return value.isEmpty() ? value : CsvText.cell(ReportText.oneLine(value));
    }
}
