package dev.cvs.internal.config;

import static com.google.common.base.Preconditions.checkState;

import dev.cvs.ConfigKey;
import dev.cvs.Help;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Describes the keys of a configuration class. */
public final class KeyCatalog {
    private static final int MOST_LEVELS = 5;

    private KeyCatalog() {}

    /** See {@link ConfigKey#of}. */
    public static List<ConfigKey> of(Class<?> type) {
        return of(type, "", 1);
    }

    private static List<ConfigKey> of(Class<?> type, String prefix, int level) {
        List<ConfigKey> keys = new ArrayList<>();
        for (Shape.Key key : new Shape(type).keys().values()) {
            Class<?> item = itemClass(key.valueType());
            String help = Optional.ofNullable(key.accessor().getAnnotation(Help.class))
                    .map(Help::value)
                    .orElse("");
            List<String> choices = item.isEnum()
                    ? Arrays.stream(item.getEnumConstants())
                            .map(Scalars::format)
                            .toList()
                    : List.of();
            keys.add(new ConfigKey(prefix + key.name(), help, key.required(), defaultOf(type, key), choices));
            if (Scalars.parserFor(item).isEmpty() && level < MOST_LEVELS) {
                keys.addAll(of(item, prefix + key.name() + ".", level + 1));
            }
        }
        return keys;
    }

    private static Class<?> itemClass(Type type) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            return itemClass(arguments[arguments.length - 1]);
        }
        return (Class<?>) type;
    }

    /** Calls the default method on an instance that has nothing else, so a default that depends on other keys is absent. */
    private static Optional<String> defaultOf(Class<?> type, Shape.Key key) {
        Object blank = !key.accessor().isDefault()
                ? null
                : Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    checkState(method.equals(key.accessor()));
                    return InvocationHandler.invokeDefault(self, method, arguments);
                });
        try {
            return Optional.ofNullable(blank)
                    .flatMap(key::valueIn)
                    .filter(value ->
                            Scalars.parserFor(itemClass(key.valueType())).isPresent())
                    .map(Scalars::format)
                    .filter(text -> !text.isEmpty());
        } catch (IllegalStateException | UndeclaredThrowableException notFixed) {
            return Optional.empty();
        }
    }
}
