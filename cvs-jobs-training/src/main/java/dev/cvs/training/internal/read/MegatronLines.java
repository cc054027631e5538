package dev.cvs.training.internal.read;

import dev.cvs.Numbers;
import dev.cvs.training.internal.read.StepLine.Field;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The lines of Megatron-LM and its forks, Primus among them: {@code iteration 3/10 | label: value | ...}. */
public final class MegatronLines implements LineFormat {
    private static final String START = "iteration";
    private static final Pattern SIDE_LOSS = Pattern.compile("balanc|aux|mtp|indexer|\\bz[ _]|\\bsop|router|moe");
    private static final Pattern ENDS_WHOLE = Pattern.compile("E[-+]\\d\\d\\s*$");

    @Override
    public @Nullable StepLine read(String line) {
        for (int at = line.indexOf(START); at >= 0; at = line.indexOf(START, at + START.length())) {
            LineCursor cursor = new LineCursor(line, at + START.length());
            long number = cursor.count();
            if (number < 0) {
                continue;
            }
            long planned = cursor.take("/") ? cursor.count() : -1;
            if (planned >= 0 && cursor.take("|")) {
                return training(line, cursor, number, planned);
            }
            if (line.startsWith("validation loss at ", at - "validation loss at ".length())) {
                StepLine step = new StepLine(number, StepLine.Kind.EVALUATION);
                fields(line, cursor.moveTo(Math.max(cursor.position(), line.indexOf('|', at) + 1)), step);
                return step;
            }
        }
        return null;
    }

    private static StepLine training(String line, LineCursor cursor, long number, long planned) {
        StepLine step = new StepLine(number, StepLine.Kind.FROM_ONE);
        step.set(Field.PLANNED, (double) planned);
        fields(line, cursor, step);
        if (step.get(Field.NAN_STEPS) > 0) {
            step.noteFlaw("number of nan iterations is " + Numbers.format(step.get(Field.NAN_STEPS)));
        } else if (step.get(Field.SKIPPED) > 0 && step.get(Field.LOSS_SCALE) == 1) {
            // An overflow is routine only while the loss is scaled up, as in fp16.
            step.noteFlaw("gradients overflowed with no loss scaling");
        } else if (!step.has(Field.LOSS) && step.get(Field.SKIPPED) == 0) {
            if (step.has(Field.SKIPPED) || step.has(Field.LOSS_SCALE) || step.has(Field.GRAD_NORM)) {
                step.noteFlaw("the loss is left out, as Megatron does with a NaN,");
            } else {
                step.kind = StepLine.Kind.TORN;
            }
        }
        return step;
    }

    private static void fields(String line, LineCursor cursor, StepLine step) {
        int start = cursor.position();
        int colon = line.indexOf(':', start);
        while (colon >= 0) {
            int bar = line.indexOf('|', start);
            int end = bar < 0 ? line.length() : bar;
            if (colon < end) {
                while (LineCursor.isBlank(line.charAt(start))) {
                    start++;
                }
                String label = line.substring(start, colon);
                boolean hadLoss = step.has(Field.LOSS);
                field(line, label, cursor.moveTo(colon + 1), end, step);
                // Cut short, 1.1E+01 would read as 1.1.
                if (bar < 0
                        && !hadLoss
                        && step.has(Field.LOSS)
                        && !ENDS_WHOLE.matcher(line).region(colon, end).find()) {
                    step.remove(Field.LOSS);
                }
                colon = line.indexOf(':', end);
            }
            start = end + 1;
        }
    }

    private static void field(String line, String label, LineCursor cursor, int end, StepLine step) {
        Field field = switch (label) {
            case "consumed samples", "learning rate" -> null;
            case "lm loss", "lm-loss", "lm_loss", "lm loss value" -> Field.LOSS;
            case "grad norm" -> Field.GRAD_NORM;
            case "elapsed time per iteration (ms)", "elapsed time per iteration (s)" -> Field.SECONDS;
            case "throughput per GPU (TFLOP/s/GPU)", "compute per GPU (TFLOP/s/GPU)", "TFLOPs" -> Field.TFLOPS;
            case "tokens per GPU (tokens/s/GPU)",
                    "tokens/s/GPU inst/harmonic mean",
                    "tokens per gpu per second (tgs)",
                    "tokens/sec/gpu" -> Field.TOKENS;
            case "mem usages" -> Field.MEMORY_PERCENT;
            case "global batch size" -> Field.GLOBAL_BATCH;
            case "loss scale" -> Field.LOSS_SCALE;
            case "number of skipped iterations" -> Field.SKIPPED;
            case "number of nan iterations" -> Field.NAN_STEPS;
            // Models other than GPT give their loss other names.
            default -> label.endsWith("loss") && !SIDE_LOSS.matcher(label).find() ? Field.LOSS : null;
        };
        int start = cursor.position();
        int shift = field == Field.MEMORY_PERCENT ? 2 : field == Field.SECONDS && label.endsWith("(ms)") ? -3 : 0;
        cursor.field(end, label, step, field, shift);
        if (field == null && label.endsWith("usage_ratio")) {
            memory(line, cursor.moveTo(start), end, step);
        }
    }

    /** Primus writes {@code used/free/total/share} once for each way of asking; the largest answer counts. */
    private static void memory(String line, LineCursor cursor, int end, StepLine step) {
        cursor.take("");
        double used = cursor.number(0);
        if (cursor.take("G") && used > step.get(Field.MEMORY_GIB)) {
            step.set(Field.MEMORY_GIB, used);
        }
        double share = cursor.moveTo(line.lastIndexOf('/', end - 1) + 1).number(0);
        if (cursor.take("%") && share > step.get(Field.MEMORY_PERCENT)) {
            step.set(Field.MEMORY_PERCENT, share);
        }
    }
}
