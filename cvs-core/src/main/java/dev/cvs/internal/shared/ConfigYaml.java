package dev.cvs.internal.shared;

import dev.cvs.Secret;
import dev.cvs.internal.SecretMask;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Writes configuration values as YAML, with secrets masked. */
public final class ConfigYaml {
    /** Stands for a value of a suite built in code that no file could hold, such as a lambda. */
    private static final String IN_CODE = "(given in code)";

    private ConfigYaml() {}

    public static String dump(Map<String, Object> document) {
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setDereferenceAliases(true);
        options.setSplitLines(false);
        return new Yaml(options).dump(document);
    }

    public static void put(Map<String, Object> keys, String key, Object value) {
        if (!value.equals(List.of()) && !value.equals(Map.of())) {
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
            return items.stream().map(ConfigYaml::plain).toList();
        }
        if (value instanceof Map<?, ?> map) {
            Map<String, Object> entries = new LinkedHashMap<>();
            map.forEach((key, item) -> entries.put(
                    key.toString(), SecretMask.mayBeSecretName(key.toString()) ? Secret.MASK : plain(item)));
            return entries;
        }
        if (value instanceof Boolean || value instanceof Integer || value instanceof Long || value instanceof Double) {
            return value;
        }
        if (value instanceof Path path) {
            return path.toAbsolutePath().toString();
        }
        Class<?> type = value.getClass();
        if (value instanceof Enum<?> || Scalars.parserFor(type).isPresent()) {
            return SecretMask.withoutUrlPasswords(Scalars.format(value));
        }
        // Immutables hides its class behind the interface that it implements.
        return object(value, type.isRecord() || type.getInterfaces().length == 0 ? type : type.getInterfaces()[0]);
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
