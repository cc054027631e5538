package dev.cvs.cli.internal.schema;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.cvs.internal.config.SecretSource;
import dev.cvs.internal.shared.ConfigKey;
import dev.cvs.internal.shared.ConfigType;
import dev.cvs.internal.shared.ValueKind;
import dev.cvs.internal.tree.Tree;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The JSON Schemas of Java types. They allow what a file may hold, such as a number in quotes. */
final class TypeSchemas {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final String DECIMAL = "[0-9]+(\\.[0-9]+)?";

    private final ObjectNode definitions = JSON.objectNode();

    /** The schemas of the classes that have been referred to. */
    ObjectNode definitions() {
        return definitions;
    }

    ObjectNode of(Type type) {
        if (type == Tree.class) {
            return JSON.objectNode();
        }
        return switch (ValueKind.of(type)) {
            case TEXT -> typed("string", "number", "boolean");
            case BOOLEAN ->
                matching(anySpelling(List.of("true", "false", "yes", "no", "on", "off")), "boolean", "string");
            case INTEGER -> matching("[+-]?([0-9]+(\\.0*)?|" + DECIMAL + "[eE]\\+?[0-9]+)", "integer", "string");
            case NUMBER -> matching("[+-]?[0-9.]+([eE][+-]?[0-9]+)?", "number", "string");
            case TIME -> matching("(" + DECIMAL + " ?(ms|d|h|m|s) ?)+", "string");
            case SIZE -> matching(DECIMAL + " ?([KkMmGgTt][Ii]?)?[Bb]?", "integer", "string");
            case PERCENT -> matching("\\+?[0-9.]+([eE][+-]?[0-9]+)? ?%", "string");
            case SECRET -> anyOf(of(String.class), of(SecretSource.class));
            case CHOICE ->
                anyOf(oneWordOf(ValueKind.choices(type)), matching(anySpelling(ValueKind.choices(type)), "string"));
            case ANY -> JsonNodeFactory.instance.objectNode();
            case LIST -> listOf(of(ValueKind.itemType(type)));
            case MAP -> typed("object", "null").set("additionalProperties", of(ValueKind.itemType(type)));
            case SECTION -> reference((Class<?>) type);
        };
    }

    /** The keys of a class. Those that its reader treats apart have their schemas in {@code special}. */
    ObjectNode section(Class<?> type, Map<String, ObjectNode> special) {
        ObjectNode properties = JSON.objectNode();
        ArrayNode required = JSON.arrayNode();
        for (ConfigType.Key key : new ConfigType(type).keys().values()) {
            ObjectNode value = Optional.ofNullable(special.get(key.name())).orElseGet(() -> of(key.valueType()));
            properties.set(key.name(), described(value, type, key));
            if (key.required()) {
                required.add(key.name());
            }
        }
        ObjectNode section =
                required.isEmpty() ? typed("object", "null") : typed("object").set("required", required);
        section.set("properties", properties);
        section.putObject("patternProperties").put("^_", true);
        return section.put("additionalProperties", false);
    }

    /** A single value may stand where a list is wanted. */
    static ObjectNode listOf(ObjectNode item) {
        return anyOf(typed("array", "null").set("items", item), item);
    }

    static ObjectNode anyOf(ObjectNode... choices) {
        return JSON.objectNode().set("anyOf", JSON.arrayNode().addAll(List.of(choices)));
    }

    static ObjectNode oneWordOf(List<String> words) {
        return JSON.objectNode().set("enum", array(words));
    }

    static ObjectNode typed(String... types) {
        return JSON.objectNode().set("type", array(List.of(types)));
    }

    private static ArrayNode array(List<String> words) {
        ArrayNode array = JSON.arrayNode();
        words.forEach(array::add);
        return array;
    }

    /** Gives the schema a name, and returns a reference to it. */
    ObjectNode define(String name, ObjectNode schema) {
        definitions.set(name, schema);
        return referenceTo(name);
    }

    private ObjectNode reference(Class<?> type) {
        String name = type.getName().replaceAll("[^A-Za-z0-9_.]", ".");
        if (definitions.has(name)) {
            return referenceTo(name);
        }
        // The name is claimed first, because a class may contain itself.
        definitions.putObject(name);
        return define(name, section(type, Map.of()));
    }

    /** Draft 7 ignores whatever stands beside a reference, so it is wrapped. */
    private static ObjectNode referenceTo(String name) {
        ObjectNode wrapper = JSON.objectNode();
        wrapper.putArray("allOf").addObject().put("$ref", "#/definitions/" + name);
        return wrapper;
    }

    private static ObjectNode described(ObjectNode value, Class<?> type, ConfigType.Key key) {
        String text = ConfigKey.helpOf(key)
                + ConfigKey.defaultOf(type, key)
                        .map(given -> " Default: " + given + ".")
                        .orElse("");
        return text.isBlank()
                ? value
                : JSON.objectNode().put("description", text.strip()).setAll(value);
    }

    /** The pattern applies to strings only. */
    private static ObjectNode matching(String pattern, String... types) {
        return typed(types).put("pattern", "^(" + pattern + ")$");
    }

    /** JSON Schema has no flag for ignoring case. */
    private static String anySpelling(List<String> words) {
        return Pattern.compile("[a-z-]")
                .matcher(String.join("|", words))
                .replaceAll(letter -> letter.group().equals("-")
                        ? "[-_]"
                        : "[" + letter.group() + Ascii.toUpperCase(letter.group()) + "]");
    }
}
