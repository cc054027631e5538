package dev.cvs.internal.config;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import dev.cvs.ConfigKey;
import dev.cvs.Help;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Describes the keys of a configuration class. */
public final class KeyCatalog {
    /** A class may contain itself. */
    private static final int MAX_LEVELS = 5;

    private KeyCatalog() {}

    /** See {@link ConfigKey#of}. */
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

    static String helpOf(ConfigType.Key key) {
        return Optional.ofNullable(key.accessor().getAnnotation(Help.class))
                .map(Help::value)
                .orElse("");
    }

    /** Calls the default method on an instance that has nothing else, so a default that depends on other keys is absent. */
    static Optional<String> defaultOf(Class<?> type, ConfigType.Key key) {
        if (!key.accessor().isDefault() || ValueKind.of(ValueKind.innermost(key.valueType())) == ValueKind.SECTION) {
            return Optional.empty();
        }
        Object blank =
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    checkState(method.equals(key.accessor()));
                    return InvocationHandler.invokeDefault(self, method, arguments);
                });
        try {
            return key.valueIn(blank).map(KeyCatalog::written).filter(text -> !text.isEmpty());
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
                ? list.stream().map(KeyCatalog::written).collect(joining(", ", "[", "]"))
                : Scalars.format(value);
    }
}
