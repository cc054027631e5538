package dev.cvs.cli.internal.view;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;

/** Prints records, maps and lists as JSON, spelt like the result document. */
public final class JsonView {

    private JsonView() {}

    public static void print(Terminal terminal, Object value) {
        try {
            terminal.out()
                    .println(JsonMapper.builder()
                            .addModules(new Jdk8Module(), new JavaTimeModule())
                            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
                            .enable(SerializationFeature.INDENT_OUTPUT)
                            .build()
                            .writeValueAsString(value));
        } catch (JsonProcessingException e) {
            throw new IllegalStateException(e);
        }
    }
}
