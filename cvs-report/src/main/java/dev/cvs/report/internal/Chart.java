package dev.cvs.report.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Ascii;
import dev.cvs.Numbers;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Metric;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * One chart, as {@code charts.js} takes it.
 *
 * @param scope the labels that all of its values share
 * @param ticks the names of the positions 0, 1, 2... on the x axis; empty if that axis is a plain number
 * @param caption in words, what the chart marks
 */
record Chart(
        String title,
        String scope,
        String xLabel,
        String yLabel,
        List<String> ticks,
        List<Trace> traces,
        String caption) {
    /** The name of the trace whose points have a position and no value. */
    static final String NOT_FINITE = "not finite";

    private static final JsonFactory JSON = new JsonFactory();

    /** How a trace is drawn. */
    enum Style {
        LINE,
        DOTS,
        MEDIAN,
        LIMIT,
        /** Far from the others, but no limit says that it fails. */
        UNUSUAL,
        FAILED
    }

    /** The note is shown when the pointer is on it. */
    record Point(double x, double y, String note) {}

    record Trace(String name, Style style, List<Point> points) {}

    Chart {
        traces = traces.stream().filter(trace -> !trace.points.isEmpty()).toList();
    }

    /** Such as {@code GB/s, higher is better}. */
    static String yLabel(Metric metric) {
        return ReportText.joined(
                ", ",
                metric.unit(),
                metric.better() == Metric.Better.NEITHER
                        ? ""
                        : Ascii.toLowerCase(metric.better().name()) + " is better");
    }

    /** The lower the number, the sooner a reader should see it. */
    int urgency() {
        return has(Style.FAILED) ? 0 : has(Style.UNUSUAL) ? 1 : has(Style.LIMIT) ? 2 : 3;
    }

    String json() {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            json.writeStringField("xLabel", xLabel);
            json.writeStringField("yLabel", yLabel);
            json.writeFieldName("ticks");
            json.writeArray(ticks.toArray(String[]::new), 0, ticks.size());
            json.writeArrayFieldStart("traces");
            for (Trace trace : traces) {
                write(trace, json);
            }
            json.writeEndArray();
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private boolean has(Style style) {
        return traces.stream().anyMatch(trace -> trace.style == style);
    }

    private static void write(Trace trace, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("name", trace.name);
        json.writeStringField("style", Ascii.toLowerCase(trace.style.name()));
        json.writeArrayFieldStart("points");
        for (Point point : trace.points) {
            json.writeStartArray();
            json.writeNumber(Numbers.format(point.x));
            json.writeNumber(Numbers.format(point.y));
            if (!point.note.isEmpty()) {
                json.writeString(point.note);
            }
            json.writeEndArray();
        }
        json.writeEndArray();
        json.writeEndObject();
    }
}
