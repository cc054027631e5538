package dev.cvs.internal.shared;

import static java.util.stream.Collectors.toCollection;

import dev.cvs.Secret;
import dev.cvs.internal.SecretMask;
import java.io.File;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Writes configuration values as YAML, with secrets masked. */
public final class ConfigYaml {
    /** Stands for a value of a suite built in code that no file could hold, such as a lambda. */
    public static final String IN_CODE = "(given in code)";

    private ConfigYaml() {}

    public static String dump(Map<String, Object> document) {
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setSplitLines(false);
        return new Yaml(options).dump(unshared(document));
    }

    /** SnakeYAML writes an alias for a collection that it meets twice. */
    private static @Nullable Object unshared(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
            map.forEach((key, item) -> copy.put(key, unshared(item)));
            return copy;
        }
        return value instanceof List<?> list
                ? list.stream().map(ConfigYaml::unshared).collect(toCollection(ArrayList::new))
                : value;
    }

    public static void put(Map<String, Object> keys, String key, Object value) {
        if (!List.of(List.of(), Set.of(), Map.of()).contains(value)) {
            // Results show labels anyway, and cells that lost theirs could not be told apart.
            keys.put(
                    key,
                    key.matches("labels|where") && value instanceof Map<?, ?> labels
                            ? new LinkedHashMap<>(labels)
                            : plain(value));
        }
    }

    public static Object plain(Object value) {
        if (value instanceof Collection<?> items) {
            Stream<@Nullable Object> plain = items.stream().map(ConfigYaml::plainOrNull);
            // The order of a Set.of differs from one JVM to the next.
            return (items instanceof Set<?> ? plain.sorted(Comparator.comparing(String::valueOf)) : plain).toList();
        }
        if (value.getClass().isArray()) {
            return plain(IntStream.range(0, Array.getLength(value))
                    .mapToObj(index -> Array.get(value, index))
                    .toList());
        }
        if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> entries = new LinkedHashMap<>();
            map.forEach((key, item) -> entries.put(
                    Scalars.format(key), SecretMask.mayBeSecretName(key.toString()) ? Secret.MASK : plainOrNull(item)));
            return entries;
        }
        if (value instanceof Boolean
                || (value instanceof Number && !(value instanceof BigDecimal) && Scalars.isScalar(value))) {
            return value;
        }
        if (value instanceof Path || value instanceof File) {
            return Path.of(value.toString()).toAbsolutePath().toString();
        }
        if (Scalars.isScalar(value)) {
            return SecretMask.withoutUrlPasswords(Scalars.format(value));
        }
        Class<?> type = value.getClass();
        // Immutables hides its class behind the interface that it implements.
        return object(value, type.isRecord() || type.getInterfaces().length == 0 ? type : type.getInterfaces()[0]);
    }

    private static @Nullable Object plainOrNull(@Nullable Object value) {
        return value == null ? null : plain(value);
    }

    public static Object object(Object value, Class<?> type) {
        if (!ConfigType.fits(type)) {
            return IN_CODE;
        }
        Map<String, Object> keys = new LinkedHashMap<>();
        new ConfigType(type)
                .keys()
                .forEach((name, key) -> key.valueIn(value).ifPresent(present -> put(keys, name, present)));
        return keys;
    }
}
