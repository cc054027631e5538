package dev.cvs.internal.shared;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import dev.cvs.Help;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One key of a configuration class, as a file's author sees it.
 *
 * @param path its name, after those of the keys that it is under, as in {@code metrics.pattern}
 * @param form what it takes, in words for people, such as {@code time} or {@code list of text}
 * @param help its {@link Help} text, or empty
 * @param required whether it must be given
 * @param defaultValue its value when it is not given, if that is fixed
 * @param choices the values that it takes, if they are few
 */
public record ConfigKey(
        String path, String form, String help, boolean required, Optional<String> defaultValue, List<String> choices) {
    public ConfigKey {
        choices = List.copyOf(choices);
    }

    /** A class may contain itself. */
    private static final int MAX_LEVELS = 5;

    /** The keys of a configuration class, nested ones included. */
    public static List<ConfigKey> of(Class<?> type) {
        return of(type, "", 1);
    }

    private static List<ConfigKey> of(Class<?> type, String prefix, int level) {
        List<ConfigKey> keys = new ArrayList<>();
        for (ConfigType.Key key : new ConfigType(type).keys().values()) {
            Type value = key.valueType();
            keys.add(new ConfigKey(
                    prefix + key.name(),
                    ValueKind.describe(value),
                    helpOf(key),
                    key.required(),
                    defaultOf(type, key),
                    ValueKind.choices(value)));
            if (ValueKind.of(ValueKind.innermost(value)) == ValueKind.SECTION && level < MAX_LEVELS) {
                keys.addAll(of(ValueKind.innermost(value), prefix + key.name() + ".", level + 1));
            }
        }
        return keys;
    }

    public static String helpOf(ConfigType.Key key) {
        return Optional.ofNullable(key.accessor().getAnnotation(Help.class))
                .map(Help::value)
                .orElse("");
    }

    /** Calls the default method on an instance that has nothing else, so a default that depends on other keys is absent. */
    public static Optional<String> defaultOf(Class<?> type, ConfigType.Key key) {
        if (!key.accessor().isDefault() || ValueKind.of(ValueKind.innermost(key.valueType())) == ValueKind.SECTION) {
            return Optional.empty();
        }
        Object blank =
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    checkState(method.equals(key.accessor()));
                    return InvocationHandler.invokeDefault(self, method, arguments);
                });
        try {
            return key.valueIn(blank).map(ConfigKey::written).filter(text -> !text.isEmpty());
        } catch (IllegalStateException | UndeclaredThrowableException notFixed) {
            return Optional.empty();
        }
    }

    private static String written(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> entry.getKey() + ": " + written(entry.getValue()))
                    .collect(joining(", ", "{", "}"));
        }
        return value instanceof List<?> list
                ? list.stream().map(ConfigKey::written).collect(joining(", ", "[", "]"))
                : Scalars.format(value);
    }
}
