package dev.cvs.internal.shared;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.Numbers;
import java.io.File;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The types that are written as a single value: the JDK's plain ones, and any with a static {@code parse(String)}. */
public final class Scalars {
    private static final int MAX_NUMBER_CHARS = 100;
    private static final ImmutableMap<Class<?>, Function<String, Object>> PARSERS =
            ImmutableMap.<Class<?>, Function<String, Object>>builder()
                    .put(String.class, text -> text)
                    .put(Character.class, Scalars::parseCharacter)
                    .put(Boolean.class, Scalars::parseBoolean)
                    .put(Byte.class, text -> parseWhole(text, BigDecimal::byteValueExact))
                    .put(Short.class, text -> parseWhole(text, BigDecimal::shortValueExact))
                    .put(Integer.class, text -> parseWhole(text, BigDecimal::intValueExact))
                    .put(Long.class, text -> parseWhole(text, BigDecimal::longValueExact))
                    .put(BigInteger.class, text -> parseWhole(text, BigDecimal::toBigIntegerExact))
                    .put(Float.class, Scalars::parseFloat)
                    .put(Double.class, Scalars::parseDouble)
                    .put(BigDecimal.class, Scalars::parseDecimal)
                    .put(Duration.class, Durations::parse)
                    .put(Path.class, Path::of)
                    .put(File.class, File::new)
                    .put(URI.class, URI::create)
                    .put(UUID.class, UUID::fromString)
                    .put(ZoneId.class, ZoneId::of)
                    .put(Pattern.class, Pattern::compile)
                    .buildOrThrow();

    private Scalars() {}

    /** A parser that throws {@link IllegalArgumentException} or {@link DateTimeException} at bad text, if the type is a scalar. */
    public static Optional<Function<String, Object>> parserFor(Class<?> type) {
        if (type.isEnum()) {
            return Optional.of(text -> parseEnum(type, text));
        }
        if (type.isInterface() && ConfigType.fits(type)) {
            // Its parse method reads a whole file.
            return Optional.empty();
        }
        return Optional.ofNullable(PARSERS.get(com.google.common.primitives.Primitives.wrap(type)))
                .or(() -> Arrays.stream(type.getMethods())
                        .filter(method -> method.getName().equals("parse") && Modifier.isStatic(method.getModifiers()))
                        .filter(method -> method.getParameterCount() == 1
                                && CharSequence.class.isAssignableFrom(method.getParameterTypes()[0]))
                        .findAny()
                        .map(parse -> text -> ConfigType.call(() -> {
                            parse.setAccessible(true);
                            return parse.invoke(null, text);
                        })));
    }

    /** Whether it is of a scalar type. */
    static boolean isScalar(Object value) {
        return value instanceof Enum<?>
                || value instanceof ZoneId
                || parserFor(value.getClass()).isPresent();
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
            BigDecimal number = new BigDecimal(text.strip());
            checkArgument(
                    Math.abs(number.scale()) <= MAX_NUMBER_CHARS, "'%s' is not a whole number, or is too large", text);
            return exactly.apply(number);
        } catch (NumberFormatException | ArithmeticException e) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number, or is too large", e);
        }
    }

    private static double parseDouble(String text) {
        double number = Numbers.parse(text.strip()).orElse(Double.NaN);
        checkArgument(Double.isFinite(number), "'%s' is not a number; write it like 1234.5, with no unit", text);
        return number;
    }

    private static Object parseFloat(String text) {
        float number = (float) parseDouble(text);
        checkArgument(Float.isFinite(number), "'%s' is too large", text);
        return number;
    }

    private static Object parseDecimal(String text) {
        checkArgument(text.length() <= MAX_NUMBER_CHARS, "'%s' has too many digits", text);
        double unused = parseDouble(text);
        return new BigDecimal(text.strip());
    }

    private static Object parseCharacter(String text) {
        checkArgument(text.length() == 1, "'%s' is not a single character", text);
        return text.charAt(0);
    }
}
