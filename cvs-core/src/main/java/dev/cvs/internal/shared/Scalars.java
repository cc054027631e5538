package dev.cvs.internal.shared;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.Numbers;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The types that are written as a single value: the JDK's plain ones, and any with a static {@code parse(String)}. */
public final class Scalars {
    private static final int MAX_NUMBER_CHARS = 100;
    private static final ImmutableMap<Class<?>, Function<String, Object>> PARSERS = ImmutableMap.of(
            String.class, text -> text,
            Boolean.class, Scalars::parseBoolean,
            Integer.class, text -> parseWhole(text, BigDecimal::intValueExact),
            Long.class, text -> parseWhole(text, BigDecimal::longValueExact),
            Double.class, Scalars::parseDouble,
            Duration.class, Durations::parse,
            Path.class, Path::of);

    private Scalars() {}

    /** A parser that throws {@link IllegalArgumentException} at bad text, if the type is a scalar. */
    public static Optional<Function<String, Object>> parserFor(Class<?> type) {
        if (type.isEnum()) {
            return Optional.of(text -> parseEnum(type, text));
        }
        return Optional.ofNullable(PARSERS.get(com.google.common.primitives.Primitives.wrap(type)))
                .or(() -> Arrays.stream(type.getMethods())
                        .filter(method -> method.getName().equals("parse") && Modifier.isStatic(method.getModifiers()))
                        .filter(method -> Arrays.equals(method.getParameterTypes(), new Class<?>[] {String.class}))
                        .findAny()
                        .map(parse -> text -> ConfigType.call(() -> {
                            parse.setAccessible(true);
                            return parse.invoke(null, text);
                        })));
    }

    /** The text that the type's parser reads back. */
    public static String format(Object value) {
        if (value instanceof Enum<?> constant) {
            return Ascii.toLowerCase(constant.name()).replace('_', '-');
        }
        if (value instanceof Double number && Double.isFinite(number)) {
            return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
        }
        return value instanceof Duration duration ? Durations.format(duration) : value.toString();
    }

    private static Object parseEnum(Class<?> type, String text) {
        Map<String, Object> constants =
                Maps.uniqueIndex(Arrays.<Object>asList(type.getEnumConstants()), Scalars::format);
        Object constant = constants.get(Ascii.toLowerCase(text.strip()).replace('_', '-'));
        if (constant == null) {
            throw new IllegalArgumentException(Suggestions.unknown("value", text, constants.keySet()));
        }
        return constant;
    }

    private static Object parseBoolean(String text) {
        return switch (Ascii.toLowerCase(text.strip())) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw new IllegalArgumentException("'" + text + "' is neither true nor false");
        };
    }

    private static Object parseWhole(String text, Function<BigDecimal, Object> exactly) {
        // The time to read a number grows with the square of its length.
        checkArgument(text.length() <= MAX_NUMBER_CHARS, "'%s' is not a whole number, or is too large", text);
        try {
            return exactly.apply(new BigDecimal(text.strip()));
        } catch (NumberFormatException | ArithmeticException e) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number, or is too large", e);
        }
    }

    private static Object parseDouble(String text) {
        double number = Numbers.parse(text.strip()).orElse(Double.NaN);
        checkArgument(Double.isFinite(number), "'%s' is not a number; write it like 1234.5, with no unit", text);
        return number;
    }
}
