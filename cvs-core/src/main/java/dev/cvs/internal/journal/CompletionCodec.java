package dev.cvs.internal.journal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import dev.cvs.cluster.Completion;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.Silence;
import dev.cvs.cluster.State;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Results and statuses as a journal holds them. */
final class CompletionCodec {
    private CompletionCodec() {}

    static Object write(List<ExecResult> results) {
        return results.stream()
                .map(result -> ending(result)
                        .put("stdout", result.stdout())
                        .put("stderr", result.stderr())
                        .put("nanos", result.duration().toNanos())
                        .put("sent", result.sent()))
                .toList();
    }

    static List<ExecResult> readResults(JsonNode results) {
        return Streams.stream(results)
                .<ExecResult>map(result -> ExecResult.builder()
                        .from(readStatus(result))
                        .stdout(result.path("stdout").asText())
                        .stderr(result.path("stderr").asText())
                        .duration(Duration.ofNanos(result.path("nanos").asLong()))
                        .sent(result.path("sent").asBoolean())
                        .build())
                .toList();
    }

    /** With the length and the checksum of its output in place of the output. */
    static JsonNode write(ProcessStatus status) {
        byte[] output = status.output();
        ObjectNode json = ending(status).put("bytes", output.length).put("crc", checksum(output));
        if (!status.lag().isZero()) {
            json.put("lag", status.lag().toMillis());
        }
        for (Silence silence : status.silences()) {
            ArrayNode times =
                    json.withArray("silences").addArray().add(silence.from().toMillis());
            silence.to().ifPresent(to -> times.add(to.toMillis()));
        }
        return json;
    }

    /** Whether this is the output that the status had. A machine that loses power may leave zeros in a file. */
    static boolean isOutputOf(JsonNode status, byte[] output) {
        int checksum = checksum(output);
        return status.path("crc").asInt(checksum) == checksum;
    }

    private static int checksum(byte[] output) {
        return Hashing.crc32().hashBytes(output).asInt();
    }

    /** Without its output. */
    static ProcessStatus readStatus(JsonNode status) {
        return ProcessStatus.builder()
                .node(status.path("node").asText())
                .state(State.valueOf(status.path("state").asText()))
                .exitCode(
                        status.has("code") ? OptionalInt.of(status.path("code").asInt()) : OptionalInt.empty())
                .problem(Optional.ofNullable(status.path("problem").textValue()))
                .lag(Duration.ofMillis(status.path("lag").asLong()))
                .silences(Streams.stream(status.path("silences"))
                        .map(times -> new Silence(
                                Duration.ofMillis(times.path(0).asLong()),
                                Optional.ofNullable(times.get(1)).map(to -> Duration.ofMillis(to.asLong()))))
                        .toList())
                .build();
    }

    private static ObjectNode ending(Completion completion) {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("node", completion.node())
                .put("state", completion.state().name());
        completion.exitCode().ifPresent(code -> json.put("code", code));
        completion.problem().ifPresent(problem -> json.put("problem", problem));
        return json;
    }
}
