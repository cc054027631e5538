package dev.cvs.internal.shared;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.google.common.base.CaseFormat;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMap;
import dev.cvs.CvsException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;

/** The keys of a configuration class, and how to make one: a record, or an interface with a nested builder. */
public final class ConfigType {
    /** A key, with the accessor that it stands for. */
    public record Key(String name, Method accessor, boolean required) {
        /** The type of the value in a file, which for an optional key is the type inside the Optional. */
        public Type valueType() {
            Class<?> raw = accessor.getReturnType();
            if (raw == Optional.class) {
                return ((ParameterizedType) accessor.getGenericReturnType()).getActualTypeArguments()[0];
            }
            return OPTIONAL_NUMBERS.containsKey(raw)
                    ? requireNonNull(OPTIONAL_NUMBERS.get(raw))
                    : accessor.getGenericReturnType();
        }

        /** This key's value in an instance, unless it is absent. */
        Optional<?> valueIn(Object instance) {
            Object value = call(() -> accessor.invoke(instance));
            if (value instanceof OptionalInt number) {
                return number.stream().boxed().findAny();
            }
            if (value instanceof OptionalLong number) {
                return number.stream().boxed().findAny();
            }
            if (value instanceof OptionalDouble number) {
                return number.stream().boxed().findAny();
            }
            return value instanceof Optional<?> optional ? optional : Optional.ofNullable(value);
        }

        /** Turns a value from a file into what the accessor returns. */
        private Object wrap(Object value) {
            Class<?> raw = accessor.getReturnType();
            if (raw == OptionalInt.class) {
                return OptionalInt.of((Integer) value);
            }
            if (raw == OptionalLong.class) {
                return OptionalLong.of((Long) value);
            }
            if (raw == OptionalDouble.class) {
                return OptionalDouble.of((Double) value);
            }
            return raw == Optional.class ? Optional.of(value) : value;
        }
    }

    /** A reflective call. */
    interface Call {
        Object run() throws ReflectiveOperationException;
    }

    private static final ImmutableMap<Class<?>, Class<?>> OPTIONAL_NUMBERS = ImmutableMap.of(
            OptionalInt.class, int.class, OptionalLong.class, long.class, OptionalDouble.class, double.class);
    private static final ImmutableMap<Class<?>, Object> ABSENT = ImmutableMap.of(
            Optional.class, Optional.empty(),
            OptionalInt.class, OptionalInt.empty(),
            OptionalLong.class, OptionalLong.empty(),
            OptionalDouble.class, OptionalDouble.empty(),
            List.class, List.of(),
            Collection.class, List.of(),
            Set.class, Set.of(),
            Map.class, Map.of());

    private final Class<?> type;
    private final Map<String, Key> keys = new LinkedHashMap<>();

    public ConfigType(Class<?> type) {
        this.type = type;
        for (Method accessor : accessors(type)) {
            accessor.setAccessible(true);
            String name = new PropertyNamingStrategies.SnakeCaseStrategy().translate(accessor.getName());
            keys.put(
                    name,
                    new Key(name, accessor, !accessor.isDefault() && !ABSENT.containsKey(accessor.getReturnType())));
        }
    }

    /** Whether the class is of a kind that has keys. */
    public static boolean fits(Class<?> type) {
        return type.isRecord() || findBuilder(type).isPresent();
    }

    /** By name: in a record's own order, or an interface's required keys first and then the rest, alphabetically. */
    public Map<String, Key> keys() {
        return Collections.unmodifiableMap(keys);
    }

    /** The key of this name. Files of format 1 have an underscore before every capital, as in {@code use_f_p16}. */
    public Optional<Key> key(String name) {
        return Optional.ofNullable(keys.get(name))
                .or(() -> keys.values().stream()
                        .filter(key -> CaseFormat.LOWER_CAMEL
                                .to(CaseFormat.LOWER_UNDERSCORE, key.accessor().getName())
                                .equals(name))
                        .findAny());
    }

    /** Makes an instance from the values of the keys that were given, which include all required ones. */
    public Object create(Map<String, Object> values) {
        if (type.isRecord()) {
            Object[] arguments = keys.values().stream()
                    .map(key -> values.containsKey(key.name())
                            ? key.wrap(requireNonNull(values.get(key.name())))
                            : ABSENT.get(key.accessor().getReturnType()))
                    .toArray();
            Class<?>[] parameters = keys.values().stream()
                    .map(key -> key.accessor().getReturnType())
                    .toArray(Class<?>[]::new);
            return call(() -> open(type.getDeclaredConstructor(parameters)).newInstance(arguments));
        }
        return call(() -> {
            Object builder = open(builderOf(type).getDeclaredConstructor()).newInstance();
            for (Map.Entry<String, Object> value : values.entrySet()) {
                Key key = requireNonNull(keys.get(value.getKey()));
                open(setter(type, key.accessor()).orElseThrow()).invoke(builder, key.wrap(value.getValue()));
            }
            return open(builder.getClass().getMethod("build")).invoke(builder);
        });
    }

    /** Runs a reflective call, letting the callee's own unchecked exceptions through. */
    static Object call(Call call) {
        try {
            return call.run();
        } catch (ReflectiveOperationException e) {
            if (e instanceof InvocationTargetException && e.getCause() != null) {
                Throwables.throwIfUnchecked(e.getCause());
            }
            throw new CvsException("a configuration class cannot be used: " + e, e);
        }
    }

    private static List<Method> accessors(Class<?> type) {
        if (type.isRecord()) {
            return Arrays.stream(type.getRecordComponents())
                    .map(RecordComponent::getAccessor)
                    .toList();
        }
        return Arrays.stream(type.getMethods())
                .filter(method -> method.getParameterCount() == 0 && !Modifier.isStatic(method.getModifiers()))
                .filter(method -> setter(type, method).isPresent())
                .sorted(Comparator.comparing(
                                (Method method) -> method.isDefault() || ABSENT.containsKey(method.getReturnType()))
                        .thenComparing(Method::getName))
                .toList();
    }

    private static Optional<Method> setter(Class<?> type, Method accessor) {
        return Arrays.stream(builderOf(type).getMethods())
                .filter(method -> method.getName().equals(accessor.getName()) && method.getParameterCount() == 1)
                .filter(method -> method.getParameterTypes()[0].isAssignableFrom(accessor.getReturnType()))
                .findAny();
    }

    private static Optional<Class<?>> findBuilder(Class<?> type) {
        return Arrays.stream(type.getDeclaredClasses())
                .filter(nested -> nested.getSimpleName().equals("Builder"))
                .findAny();
    }

    private static Class<?> builderOf(Class<?> type) {
        return findBuilder(type)
                .orElseThrow(() -> new CvsException(
                        type.getName() + " cannot be read from a file: it is not a record and has no nested Builder"));
    }

    private static <T extends AccessibleObject> T open(T member) {
        member.setAccessible(true);
        return member;
    }
}
