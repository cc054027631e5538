package dev.cvs.jobs.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.async.NonBlockingJsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** JSON that stands among the lines of a log, with the line of each token. Python's bare NaN is read too. */
public final class JsonLines {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();
    private static final Pattern OPENING =
            Pattern.compile("\\s*+(?:\\{\\s*+(?:[\"}]|$)|\\[\\s*+(?:\\{\\s*+(?:[\"}]|$)|]?\\s*+$))");
    private static final int MAX_EVIDENCE_LENGTH = 1000;

    /** Reads tokens. */
    public interface Reader {
        void read(JsonParser parser) throws IOException;
    }

    private final StringBuilder text = new StringBuilder();
    private final List<LogLine> lines = new ArrayList<>();
    private @Nullable NonBlockingJsonParser scout;

    /** Whether a document of objects starts with this text. */
    public static boolean opens(String text) {
        return (text.indexOf('{') >= 0 || text.indexOf('[') >= 0)
                && OPENING.matcher(text).lookingAt();
    }

    /** Any one JSON value; a missing node if the text is none. */
    public static JsonNode parse(String text) {
        try {
            return MAPPER.reader()
                    .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(text);
        } catch (JsonProcessingException notJson) {
            return MissingNode.getInstance();
        }
    }

    /** Adds the JSON that a line holds. The pieces of an overlong line are joined again. */
    public void add(LogLine line, String json) {
        if (!isContinuedBy(line)) {
            text.append(lines.isEmpty() ? "" : "\n");
            lines.add(new LogLine(line.file(), line.line(), Ascii.truncate(line.text(), MAX_EVIDENCE_LENGTH, "...")));
        }
        text.append(json);
    }

    /** Adds a line of one document, and says whether that has ended, or is damaged, so that the next line is no part of it. */
    public boolean addUntilEnd(LogLine line) {
        byte[] bytes = ((isContinuedBy(line) ? "" : "\n") + line.text()).getBytes(UTF_8);
        add(line, line.text());
        try {
            scout = scout != null ? scout : (NonBlockingJsonParser) MAPPER.createNonBlockingByteArrayParser();
            scout.feedInput(bytes, 0, bytes.length);
            while (scout.nextToken() != JsonToken.NOT_AVAILABLE) {
                if (scout.getParsingContext().inRoot()) {
                    return true;
                }
            }
            return false;
        } catch (IOException damaged) {
            return true;
        }
    }

    public boolean isContinuedBy(LogLine line) {
        return !lines.isEmpty() && lines.get(lines.size() - 1).line() == line.line();
    }

    public int lineCount() {
        return lines.size();
    }

    public int length() {
        return text.length();
    }

    /** Lets the reader go through all that was added, and says what is wrong with it. */
    public Optional<Finding> read(Reader reader) {
        try (JsonParser parser = MAPPER.createParser(text.toString())) {
            reader.read(parser);
            return Optional.empty();
        } catch (JsonProcessingException e) {
            boolean cut = e.getOriginalMessage().contains("end-of-input");
            return Optional.of(Finding.error(
                            "unreadable",
                            cut ? "the JSON is cut short" : "the JSON is damaged: " + e.getOriginalMessage())
                    .shownBy(line(
                            e.getLocation() == null
                                    ? lines.size()
                                    : e.getLocation().getLineNr())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The line of the parser's current token. */
    public LogLine lineAt(JsonParser parser) {
        return line(parser.currentTokenLocation().getLineNr());
    }

    private LogLine line(int number) {
        return lines.get(Ints.constrainToRange(number, 1, lines.size()) - 1);
    }
}
