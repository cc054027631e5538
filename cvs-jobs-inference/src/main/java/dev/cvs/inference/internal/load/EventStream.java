package dev.cvs.inference.internal.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.ImmutableLongArray;
import dev.cvs.inference.internal.plan.JobShell;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the server-sent events of one answer, however its bytes are divided. Use it from one thread at a time. */
final class EventStream {
    private static final JsonMapper JSON = new JsonMapper();
    private static final byte[] DATA = "data:".getBytes(UTF_8);
    private static final int MAX_LINE_LENGTH = 16 << 20;
    private static final int QUOTED_CHARS = 300;

    private final ImmutableLongArray.Builder chunks = ImmutableLongArray.builder();
    private final StringBuilder other = new StringBuilder();
    private final StringBuilder said = new StringBuilder();
    private byte[] line = new byte[512];
    private int length;
    private Optional<String> error = Optional.empty();
    private Optional<RequestResult.Usage> usage = Optional.empty();

    /** Takes bytes that arrived this many nanoseconds after the request's start. */
    void accept(ByteBuffer bytes, long nanos) {
        int start = 0;
        int from = length;
        int count = bytes.remaining();
        if (length + count > MAX_LINE_LENGTH) {
            error = error.or(() -> Optional.of("a line of the stream does not end"));
            return;
        }
        line = Bytes.ensureCapacity(line, length + count, count);
        bytes.get(line, length, count);
        length += count;
        for (int index = from; index < length; index++) {
            if (line[index] == '\n' || line[index] == '\r') {
                event(start, index, nanos);
                start = index + 1;
            }
        }
        length -= start;
        System.arraycopy(line, start, line, 0, length);
    }

    RequestResult finish(int status, long nanos) {
        event(0, length, nanos);
        ImmutableLongArray times = chunks.build();
        if (status != 200) {
            return RequestResult.failed(
                    "HTTP " + status + " " + error.orElse(other.toString().strip()));
        }
        if (error.isPresent() || times.isEmpty()) {
            return RequestResult.failed(error.orElse(("the answer streamed no token " + other).strip()));
        }
        return new RequestResult(times, said.toString(), Optional.empty(), usage);
    }

    private void event(int start, int end, long nanos) {
        int payload = start + DATA.length;
        if (payload > end || !Arrays.equals(line, start, payload, DATA, 0, DATA.length)) {
            if (end > start && line[start] != ':' && other.length() < QUOTED_CHARS) {
                other.append(quoted(start, end)).append(' ');
            }
            return;
        }
        while (payload < end && line[payload] == ' ') {
            payload++;
        }
        if (payload == end || (line[payload] == '[' && quoted(payload, end).equals("[DONE]"))) {
            return;
        }
        try (JsonParser parser = JSON.createParser(line, payload, end - payload)) {
            message(parser, nanos);
        } catch (IOException notJson) {
            String text = quoted(payload, end);
            error = error.or(() -> Optional.of("a chunk is not JSON: " + text));
        }
    }

    /** It runs for every token, so it builds no tree for the parts that every chunk has. */
    private void message(JsonParser parser, long nanos) throws IOException {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
            throw new IOException("not an object");
        }
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            JsonToken value = parser.nextToken();
            if (key.equals("choices") && value == JsonToken.START_ARRAY) {
                choices(parser, nanos);
            } else if (key.equals("usage") && value == JsonToken.START_OBJECT) {
                usage(parser.readValueAsTree());
            } else if (key.equals("error") && value != JsonToken.VALUE_NULL) {
                JsonNode problem = parser.readValueAsTree();
                String text = problem.path("message").asText(problem.toString());
                error = error.or(() -> Optional.of("the stream reported: " + text));
            } else {
                parser.skipChildren();
            }
        }
    }

    private void choices(JsonParser parser, long nanos) throws IOException {
        boolean any = false;
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            any = true;
            choice(parser);
        }
        if (any) {
            chunks.add(nanos);
        }
    }

    /** An engine that gives up on a request still ends its stream in good order. */
    private void choice(JsonParser parser) throws IOException {
        if (!parser.isExpectedStartObjectToken()) {
            parser.skipChildren();
            return;
        }
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            JsonToken value = parser.nextToken();
            if (said.length() < JobShell.MAX_ANSWER_CHARS && (key.equals("text") || key.equals("delta"))) {
                keep(parser.readValueAsTree());
            } else if (value == JsonToken.VALUE_STRING && key.equals("finish_reason")) {
                String reason = parser.getText();
                if (reason.startsWith("abort") || reason.equals("error")) {
                    error = error.or(() -> Optional.of("the answer ended with finish_reason " + reason));
                }
            }
            parser.skipChildren();
        }
    }

    /** A chat's delta may hold content, reasoning or a call of a tool, under names that vary with the server. */
    private void keep(@Nullable JsonNode part) {
        if (part instanceof ObjectNode delta) {
            delta.remove("role");
        }
        if (part != null && part.isTextual()) {
            said.append(part.textValue());
        } else if (part != null) {
            part.forEach(this::keep);
        }
    }

    private void usage(JsonNode counts) {
        if (counts.path("completion_tokens").isNumber()) {
            usage = Optional.of(new RequestResult.Usage(
                    counts.path("prompt_tokens").asLong(),
                    counts.path("completion_tokens").asLong(),
                    counts.path("prompt_tokens_details").path("cached_tokens").asLong()));
        }
    }

    private String quoted(int start, int end) {
        return new String(line, start, end - start, UTF_8).strip();
    }
}
