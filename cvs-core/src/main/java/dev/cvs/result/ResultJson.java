package dev.cvs.result;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.cvs.ConfigException;
import dev.cvs.internal.TextFiles;
import java.nio.file.Path;

/** The mapping between {@link RunResult} and {@code result.json}. */
final class ResultJson {
    static final int FORMAT = 1;

    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .addModules(new Jdk8Module(), new JavaTimeModule())
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_ABSENT, JsonInclude.Include.ALWAYS))
            .enable(SerializationFeature.INDENT_OUTPUT)
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            // Later releases may add keys within a format.
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private ResultJson() {}

    static String write(RunResult result) {
        try {
            return MAPPER.writeValueAsString(result) + "\n";
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("a result could not be written as JSON", e);
        }
    }

    static RunResult read(Path file) {
        return parse(file.toString(), TextFiles.read(file));
    }

    static RunResult parse(String source, String json) {
        try {
            JsonNode document = MAPPER.readTree(json);
            requireKnownFormat(source, document.path("format"));
            return MAPPER.treeToValue(document, RunResult.class);
        } catch (JsonProcessingException e) {
            throw new ConfigException(source + ": not a whole result document: " + e.getOriginalMessage());
        }
    }

    private static void requireKnownFormat(String source, JsonNode format) {
        if (format.isMissingNode()) {
            throw new ConfigException(source + ": not a result document: it has no 'format'");
        }
        if (!format.isInt() || format.intValue() < 1) {
            throw new ConfigException(source + ": 'format' must be an integer from 1 up, but is " + format);
        }
        if (format.intValue() > FORMAT) {
            throw new ConfigException(source + ": format " + format + " needs a newer release of CVS");
        }
    }
}
