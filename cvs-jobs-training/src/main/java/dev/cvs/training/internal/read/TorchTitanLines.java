package dev.cvs.training.internal.read;

import dev.cvs.training.internal.read.StepLine.Field;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** TorchTitan's lines: {@code step: 10  loss: 8.12  tps: 12,345  ...}. */
public final class TorchTitanLines implements LineFormat {
    private static final String START = "step:";

    /** Forks put the planned steps, a share or a bar before the loss. A comma would make it a line of MaxText's. */
    private static final Pattern DETOUR = Pattern.compile("[^,]{1,40}? loss:");

    @Override
    public @Nullable StepLine read(String line) {
        for (int at = line.indexOf(START); at >= 0; at = line.indexOf(START, at + START.length())) {
            LineCursor cursor = new LineCursor(line, at + START.length());
            long number = cursor.count();
            long planned = cursor.take("/") ? cursor.count() : -1;
            int start = cursor.position();
            if (number >= 0
                    && (cursor.take("loss:")
                            || DETOUR.matcher(line).region(start, line.length()).lookingAt())) {
                boolean validation = line.startsWith("validate ", at - "validate ".length());
                StepLine step = new StepLine(number, validation ? StepLine.Kind.EVALUATION : StepLine.Kind.FROM_ONE);
                if (planned > 0) {
                    step.set(Field.PLANNED, (double) planned);
                }
                fields(line, cursor.moveTo(start), step);
                return step;
            }
        }
        return null;
    }

    private static void fields(String line, LineCursor cursor, StepLine step) {
        int colon = line.indexOf(':', cursor.position());
        while (colon >= 0) {
            int start = colon;
            while (start > cursor.position() && !LineCursor.isBlank(line.charAt(start - 1))) {
                start--;
            }
            String label = line.substring(start, colon);
            int next = line.indexOf(':', colon + 1);
            Field field = switch (label) {
                case "loss" -> Field.LOSS;
                case "grad_norm" -> Field.GRAD_NORM;
                case "memory" -> Field.MEMORY_GIB;
                case "tps", "wps" -> Field.TOKENS;
                case "tflops" -> Field.TFLOPS;
                default -> null;
            };
            int end = next < 0 ? line.length() : next;
            cursor.moveTo(colon + 1).field(end, label, step, field, 0);
            if (field == Field.MEMORY_GIB && cursor.take("GiB(")) {
                cursor.field(end, label, step, Field.MEMORY_PERCENT, 0);
            }
            colon = next;
        }
        if (!step.has(Field.LOSS)) {
            step.kind = StepLine.Kind.TORN;
        } else if (step.get(Field.LOSS) < 0 && Double.isFinite(step.get(Field.LOSS))) {
            // Pipeline stages other than the last have no loss, and print a negative placeholder.
            step.remove(Field.LOSS);
        }
    }
}
