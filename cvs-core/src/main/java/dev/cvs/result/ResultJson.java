package dev.cvs.result;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.DatabindException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.google.common.base.Throwables;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.cvs.ConfigException;
import dev.cvs.internal.shared.TextFiles;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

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
            .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            // Later releases may add keys within a format.
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private ResultJson() {}

    static void write(RunResult result, Writer out) throws IOException {
        MAPPER.writeValue(out, result);
        out.write('\n');
        out.flush();
    }

    static RunResult read(Path file) {
        try (Reader text = TextFiles.open(file)) {
            return parse(file.toString(), text);
        } catch (IOException e) {
            throw new ConfigException(file + ": " + TextFiles.reason(e));
        }
    }

    /** It is streamed, since a result of ten thousand nodes has gigabytes. */
    static RunResult parse(String source, Reader json) throws IOException {
        try (Tokens tokens = new Tokens(MAPPER.createParser(json), source)) {
            requireAnObject(tokens, source);
            try {
                RunResult result = MAPPER.readValue(tokens, RunResult.class);
                tokens.requireFormat();
                return result;
            } catch (DatabindException e) {
                // Another kind of document, or of format, deserves its own message.
                while (tokens.nextToken() != null) {
                    // Only read on.
                }
                tokens.requireFormat();
                throw e;
            }
        } catch (JsonProcessingException e) {
            Throwables.getCausalChain(e).forEach(cause -> Throwables.throwIfInstanceOf(cause, ConfigException.class));
            throw new ConfigException(source + ": not a whole result document: " + e.getOriginalMessage());
        }
    }

    private static void requireAnObject(Tokens tokens, String source) throws IOException {
        ConfigException other = new ConfigException(
                source + ": not the result of a run; give a run folder, or its " + RunResult.FILE_NAME);
        try {
            if (tokens.nextToken() != JsonToken.START_OBJECT) {
                throw other;
            }
        } catch (JsonProcessingException noJson) {
            throw other;
        }
    }

    /** Checks the format as it passes by, and keeps one copy of the names and lines that recur for every node. */
    private static final class Tokens extends JsonParserDelegate {
        private final String source;
        private final Interner<String> texts = Interners.newStrongInterner();
        private boolean hasFormat;

        Tokens(JsonParser parser, String source) {
            super(parser);
            this.source = source;
        }

        @Override
        public @Nullable JsonToken nextToken() throws IOException {
            boolean isFormat = hasToken(JsonToken.FIELD_NAME)
                    && getParsingContext().getParent().inRoot()
                    && currentName().equals("format");
            JsonToken token = super.nextToken();
            if (isFormat) {
                hasFormat = true;
                requireKnownFormat(source, token == JsonToken.VALUE_STRING ? '"' + getText() + '"' : getText());
            }
            return token;
        }

        @Override
        public String getText() throws IOException {
            return texts.intern(super.getText());
        }

        void requireFormat() {
            if (!hasFormat) {
                throw new ConfigException(source + ": not a result document: it has no 'format'");
            }
        }
    }

    private static void requireKnownFormat(String source, String format) {
        if (!format.matches("[1-9]\\d{0,8}")) {
            throw new ConfigException(source + ": 'format' must be an integer from 1 up, but is " + format);
        }
        if (Integer.parseInt(format) > FORMAT) {
            throw new ConfigException(source + ": format " + format + " needs a newer release of CVS");
        }
    }
}
