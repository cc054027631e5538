package dev.cvs.training;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.cvs.Numbers;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.internal.shared.Suggestions;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ObjDoubleConsumer;

/** See {@link Step#matching}. */
final class StepPattern implements Function<String, Optional<Step>> {
    private static final ImmutableMap<String, ObjDoubleConsumer<Step.Builder>> OPTIONAL_GROUPS = ImmutableMap.of(
            "grad_norm", Step.Builder::gradNorm,
            "step_time", Step.Builder::seconds,
            "tokens_per_gpu", Step.Builder::tokensPerGpu,
            "tflops_per_gpu", Step.Builder::tflopsPerGpu,
            "memory_used", Step.Builder::memoryUsed);
    private static final ImmutableSet<String> REQUIRED_GROUPS = ImmutableSet.of("step", "loss");

    private final Pattern pattern;
    private final Set<String> groups;

    StepPattern(String expression) {
        pattern = ConfigChecks.linePattern("step_pattern", expression);
        groups = pattern.namedGroups().keySet();
        Set<String> known = Sets.union(REQUIRED_GROUPS, OPTIONAL_GROUPS.keySet());
        groups.forEach(group ->
                checkArgument(known.contains(group), "step_pattern: %s", Suggestions.unknown("group", group, known)));
        checkArgument(
                groups.containsAll(REQUIRED_GROUPS), "step_pattern needs the groups (?<step>...) and (?<loss>...)");
    }

    @Override
    public Optional<Step> apply(String line) {
        Matcher match = pattern.matcher(line);
        if (!match.find()) {
            return Optional.empty();
        }
        Long number = Longs.tryParse(text(match, "step"));
        OptionalDouble loss = Numbers.parse(text(match, "loss"));
        if (number == null || number < 0 || loss.isEmpty()) {
            return Optional.empty();
        }
        Step.Builder step = Step.builder(number, loss.getAsDouble());
        OPTIONAL_GROUPS.forEach(
                (group, field) -> Numbers.parse(text(match, group)).ifPresent(value -> field.accept(step, value)));
        return Optional.of(step.build());
    }

    private String text(Matcher match, String group) {
        return groups.contains(group) ? Strings.nullToEmpty(match.group(group)).strip() : "";
    }
}
