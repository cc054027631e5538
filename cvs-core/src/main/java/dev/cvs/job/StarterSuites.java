package dev.cvs.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import com.google.common.io.Resources;
import dev.cvs.CvsException;
import dev.cvs.internal.shared.ConfigKey;
import dev.cvs.internal.shared.ConfigType;
import dev.cvs.internal.shared.ValueKind;
import java.io.IOException;
import java.lang.reflect.Type;
import java.net.URL;
import java.util.List;

/** Finds or generates a job type's starter suite. */
final class StarterSuites {
    private static final String TEMPLATE = """
            # %s
            # 'cvs list %s' shows the keys of config, and the metrics.
            name: %s
            jobs:
              - type: %s
                timeout: 1h
                config:
            %s    # Without a limit on a metric, the job passes as ungated.
                # thresholds:
                #   - {metric: NAME, min: 1}
            """;

    private StarterSuites() {}

    /** See {@link TrainingJobFactory#starter}. */
    static String of(TrainingJobFactory<?> factory) {
        URL written = factory.getClass().getResource(factory.type() + ".starter.yaml");
        try {
            return written == null ? generate(factory) : Resources.toString(written, UTF_8);
        } catch (IOException e) {
            throw new CvsException(written + " cannot be read: " + e.getMessage(), e);
        }
    }

    private static String generate(TrainingJobFactory<?> factory) {
        StringBuilder keys = new StringBuilder();
        for (ConfigType.Key key : new ConfigType(factory.configClass()).keys().values()) {
            List<String> choices = ValueKind.choices(key.valueType());
            String help = oneLine(
                    ConfigKey.helpOf(key) + (choices.isEmpty() ? "" : " One of " + String.join(", ", choices) + "."));
            String value = ConfigKey.defaultOf(factory.configClass(), key)
                    .map(text -> ValueKind.of(key.valueType()) == ValueKind.TEXT ? quoted(text) : text)
                    .orElseGet(() -> placeholder(key.valueType()));
            keys.append(key.required() ? "      " : "      # ")
                    .append(key.name() + ": " + value + (help.isEmpty() ? "" : "  # " + help))
                    .append('\n');
        }
        String type = quoted(factory.type());
        return TEMPLATE.formatted(oneLine(factory.description()), factory.type(), type, type, keys);
    }

    /** A section gets its required keys. */
    private static String placeholder(Type type) {
        if (ValueKind.of(type) != ValueKind.SECTION) {
            return ValueKind.placeholder(type);
        }
        return new ConfigType((Class<?>) type)
                .keys().values().stream()
                        .filter(ConfigType.Key::required)
                        .map(key -> key.name() + ": " + placeholder(key.valueType()))
                        .collect(joining(", ", "{", "}"));
    }

    private static String quoted(String text) {
        return text.matches("(?!(?i)null$)[\\w/][\\w./-]*")
                ? text
                : TextNode.valueOf(text).toString();
    }

    private static String oneLine(String text) {
        return CharMatcher.whitespace().trimAndCollapseFrom(text, ' ');
    }
}
