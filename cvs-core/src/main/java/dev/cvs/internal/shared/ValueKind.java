package dev.cvs.internal.shared;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.ByteSize;
import dev.cvs.CvsException;
import dev.cvs.Secret;
import dev.cvs.result.Percent;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a value looks like in a file. */
public enum ValueKind {
    TEXT("text", "CHANGE-ME"),
    BOOLEAN("true or false", "false"),
    INTEGER("integer", "1"),
    NUMBER("number", "1"),
    TIME("time", "1m"),
    SIZE("size", "1MiB"),
    PERCENT("percentage", "10%"),
    SECRET("secret", "CHANGE-ME"),
    CHOICE("choice", ""),
    ANY("anything", "CHANGE-ME"),
    LIST("list", "[]"),
    MAP("map", "{}"),
    SECTION("keys", "{}");

    private static final ImmutableMap<Class<?>, ValueKind> BY_CLASS = ImmutableMap.<Class<?>, ValueKind>builder()
            .putAll(Maps.toMap(
                    List.of(Byte.class, Short.class, Integer.class, Long.class, BigInteger.class), type -> INTEGER))
            .putAll(Maps.toMap(List.of(Float.class, Double.class, BigDecimal.class), type -> NUMBER))
            .put(Boolean.class, BOOLEAN)
            .put(Duration.class, TIME)
            .put(ByteSize.class, SIZE)
            .put(Percent.class, PERCENT)
            .put(Secret.class, SECRET)
            .put(Object.class, ANY)
            .buildOrThrow();

    private final String word;
    private final String placeholder;

    ValueKind(String word, String placeholder) {
        this.word = word;
        this.placeholder = placeholder;
    }

    public static ValueKind of(Type type) {
        if (type instanceof Class<?> plain) {
            ValueKind other = Scalars.parserFor(plain).isPresent() ? TEXT : SECTION;
            return plain.isEnum()
                    ? CHOICE
                    : BY_CLASS.getOrDefault(com.google.common.primitives.Primitives.wrap(plain), other);
        }
        Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
        if (!List.of(List.class, Set.class, Collection.class, Map.class).contains(raw)) {
            throw new CvsException("the type " + type + " cannot be read from a file");
        }
        return raw == Map.class ? MAP : LIST;
    }

    /** Such as "list of time". */
    static String describe(Type type) {
        ValueKind kind = of(type);
        return kind.hasItems() ? kind.word + " of " + describe(itemType(type)) : kind.word;
    }

    /** A value of the type, for the user to replace. */
    public static String placeholder(Type type) {
        return of(type) == CHOICE ? choices(type).get(0) : of(type).placeholder;
    }

    /** The type of a list's items or a map's values. */
    public static Type itemType(Type type) {
        Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
        return arguments[arguments.length - 1];
    }

    /** What is left when lists and maps are taken away. */
    static Class<?> innermost(Type type) {
        return of(type).hasItems() ? innermost(itemType(type)) : (Class<?>) type;
    }

    /** The words that the type, or its items, may be; none unless it is an enum. */
    public static List<String> choices(Type type) {
        Class<?> item = innermost(type);
        return item.isEnum()
                ? Arrays.stream(item.getEnumConstants()).map(Scalars::format).toList()
                : List.of();
    }

    boolean hasItems() {
        return this == LIST || this == MAP;
    }
}
