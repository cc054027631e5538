package dev.cvs.training.internal.read;

import dev.cvs.training.Step;
import dev.cvs.training.internal.read.StepLine.Field;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The lines of a framework whose steps a function reads, as a plug-in or a pattern gives it. */
public record UserLines(Function<String, Optional<Step>> steps) implements LineFormat {
    private static final Pattern NOT_FINITE = Pattern.compile("(?<![A-Za-z])(?i:nan|inf(?:inity)?)(?![A-Za-z_])");

    @Override
    public @Nullable StepLine read(String line) {
        Optional<Step> step = steps.apply(line);
        Matcher odd = NOT_FINITE.matcher(line);
        if (!odd.find()) {
            return step.map(UserLines::convert).orElse(null);
        }
        // A reader that expects digits misses a NaN, or the whole line. It shows if a number in that place is read.
        Optional<Step> withNumbers = steps.apply(odd.replaceAll("1.0"));
        if (withNumbers.isEmpty() || withNumbers.equals(step)) {
            return step.map(UserLines::convert).orElse(null);
        }
        StepLine flawed = step.map(UserLines::convert)
                .orElseGet(() -> new StepLine(withNumbers.get().number(), StepLine.Kind.TORN));
        flawed.noteFlaw("a value is NaN or infinite");
        return flawed;
    }

    private static StepLine convert(Step step) {
        StepLine line = new StepLine(step.number(), StepLine.Kind.FROM_FIRST);
        set(line, Field.LOSS, "loss", OptionalDouble.of(step.loss()));
        set(line, Field.GRAD_NORM, "grad_norm", step.gradNorm());
        set(line, Field.SECONDS, "step_time", step.seconds());
        set(line, Field.TOKENS, "tokens_per_gpu", step.tokensPerGpu());
        set(line, Field.TFLOPS, "tflops_per_gpu", step.tflopsPerGpu());
        set(line, Field.MEMORY_GIB, "memory_used", step.memoryUsed());
        return line;
    }

    private static void set(StepLine line, Field field, String name, OptionalDouble value) {
        value.ifPresent(number -> {
            if (Double.isFinite(number)) {
                line.set(field, number);
            } else {
                line.noteFlaw(name + " is " + number);
            }
        });
    }
}
