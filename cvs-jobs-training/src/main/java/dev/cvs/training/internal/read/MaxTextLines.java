package dev.cvs.training.internal.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import dev.cvs.Numbers;
import dev.cvs.jobs.internal.JsonLines;
import dev.cvs.log.LinePrefix;
import dev.cvs.training.internal.read.StepLine.Field;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** MaxText's lines, {@code completed step: 29, seconds: 4.5, ...}, and the records of its {@code metrics_file}. */
public final class MaxTextLines implements LineFormat {
    private static final int MAX_RECORD_LENGTH = 1 << 20;
    private static final String STEP = "completed step:";
    private static final String EVALUATION = "Completed eval after train step";
    private static final ImmutableMap<String, Field> FIELDS = ImmutableMap.<String, Field>builder()
            .put("loss", Field.LOSS)
            .put("main_model_loss", Field.LOSS)
            .put("seconds", Field.SECONDS)
            .put("TFLOP/s/device", Field.TFLOPS)
            .put("TFLOP/s", Field.TFLOPS)
            .put("Tokens/s/device", Field.TOKENS)
            .put("grad_norm", Field.GRAD_NORM)
            .put("learning/loss", Field.LOSS)
            .put("eval/avg_loss", Field.LOSS)
            .put("learning/grad_norm", Field.GRAD_NORM)
            .put("perf/step_time_seconds", Field.SECONDS)
            .put("perf/per_device_tflops_per_sec", Field.TFLOPS)
            .put("perf/per_device_tokens_per_sec", Field.TOKENS)
            .buildOrThrow();

    @Override
    public @Nullable StepLine read(String line) {
        int at = line.indexOf(STEP);
        if (at >= 0) {
            return fields(line, at + STEP.length(), ':', StepLine.Kind.FROM_ZERO);
        }
        at = line.indexOf(EVALUATION);
        if (at >= 0) {
            return fields(line, at + EVALUATION.length(), '=', StepLine.Kind.EVALUATION);
        }
        return line.contains("\"step\"") && line.length() <= MAX_RECORD_LENGTH
                ? metricsRecord(LinePrefix.strip(line))
                : null;
    }

    private static @Nullable StepLine fields(String line, int from, char separator, StepLine.Kind kind) {
        LineCursor cursor = new LineCursor(line, from);
        long number = cursor.count();
        if (number < 0 || !cursor.take(",")) {
            return null;
        }
        StepLine step = new StepLine(number, kind);
        int start = cursor.position();
        int mark = line.indexOf(separator, start);
        while (mark >= 0) {
            int comma = line.indexOf(',', start);
            int end = comma < 0 ? line.length() : comma;
            if (mark < end) {
                cursor.moveTo(start).take("");
                String label = line.substring(cursor.position(), mark);
                cursor.moveTo(mark + 1).field(end, label, step, FIELDS.get(label), 0);
                mark = line.indexOf(separator, end);
            }
            start = end + 1;
        }
        return tornUnlessWhole(step);
    }

    private static @Nullable StepLine metricsRecord(String line) {
        JsonNode values = JsonLines.parse(line);
        double number = Numbers.parse(values.path("step").asText()).orElse(Double.NaN);
        if (!Double.isFinite(number) || !(values.has("learning/loss") || values.has("eval/avg_loss"))) {
            return null;
        }
        StepLine step = new StepLine(
                (long) number, values.has("learning/loss") ? StepLine.Kind.FROM_ZERO : StepLine.Kind.EVALUATION);
        for (Map.Entry<String, JsonNode> entry : values.properties()) {
            String text = entry.getValue().asText();
            if (Numbers.parse(text).isPresent()) {
                new LineCursor(text, 0).field(text.length(), entry.getKey(), step, FIELDS.get(entry.getKey()), 0);
            }
        }
        return tornUnlessWhole(step);
    }

    private static StepLine tornUnlessWhole(StepLine step) {
        if (!step.has(Field.LOSS)) {
            step.kind = StepLine.Kind.TORN;
        }
        return step;
    }
}
