package dev.cvs.burnin.internal.dcgm;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import dev.cvs.jobs.internal.JsonLines;
import dev.cvs.log.LogLine;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the document that {@code dcgmi diag -j} prints, in the layouts of DCGM 2, 3 and 4. */
final class DcgmJson {
    private static final Pattern STATUS = Pattern.compile("\"status\"\\s*+:");
    private static final ImmutableList<String> ID_KEYS = ImmutableList.of("gpu_id", "gpu_ids", "entity_id");

    private static final int MAX_CHARS = 4 << 20;

    private final DcgmReader reader;
    private final List<DcgmResult> results;

    /** The line of each status, in the order in which a walk meets them. */
    private final Deque<LogLine> statusLines = new ArrayDeque<>();

    private final Set<String> listed = new LinkedHashSet<>();
    private JsonLines document = new JsonLines();

    DcgmJson(DcgmReader reader, List<DcgmResult> results) {
        this.reader = reader;
        this.results = results;
    }

    /** Whether the line is part of a document. */
    boolean read(String text, LogLine line) {
        if (document.lineCount() == 0 && !(text.startsWith("{") && JsonLines.opens(text))) {
            return false;
        }
        STATUS.matcher(text).results().forEach(status -> statusLines.add(line));
        if (document.addUntilEnd(line) || document.length() > MAX_CHARS) {
            document.read(parser -> take(parser.readValueAsTree(), line)).ifPresent(reader::report);
            document = new JsonLines();
            statusLines.clear();
        }
        return true;
    }

    /** The GPUs that DCGM 4 set out to test. */
    Set<String> listed() {
        return listed;
    }

    void conclude() {
        if (document.lineCount() > 0) {
            reader.incomplete("the JSON document is cut short");
        }
    }

    private void take(JsonNode root, LogLine end) {
        walk(root, "", "", end);
        root.findValuesAsText("version").forEach(version -> reader.fact("dcgm", version));
        root.findValuesAsText("Driver Version Detected").forEach(version -> reader.fact("driver", version));
        for (JsonNode group : root.path("entity_groups")) {
            if (group.path("entity_group").asText().equals("GPU")) {
                group.findValuesAsText("entity_id").forEach(id -> listed.add("gpu" + id));
            }
        }
        for (JsonNode error : root.findValues("runtime_error")) {
            reader.error(new LogLine(end.file(), end.line(), texts(error).replace('\n', ' ')));
        }
    }

    private void walk(JsonNode node, String category, String test, LogLine end) {
        // A GPU's entry that lacks its status is still a result, and one that cannot pass.
        if (node.has("status") || (!test.isEmpty() && ID_KEYS.stream().anyMatch(node::has))) {
            LogLine line = node.has("status") ? requireNonNullElse(statusLines.poll(), end) : end;
            // DCGM 3.3 gives every failed deployment test the gpu_id 0.
            String ids = ID_KEYS.stream()
                    .filter(key -> !(key.equals("gpu_id") && category.equals(DcgmResult.DEPLOYMENT)))
                    .map(key -> texts(node.path(key)))
                    .collect(joining(" "));
            for (String device : DcgmResult.devices(node.path("entity_group").asText("GPU"), ids)) {
                results.add(new DcgmResult(
                        category,
                        test,
                        device,
                        Ascii.toLowerCase(node.path("status").asText()),
                        messages(node.path("warnings")),
                        texts(node.path("info")),
                        line));
            }
        } else {
            node.forEach(child -> walk(
                    child,
                    node.path("category").asText(category),
                    node.path("name").asText(test),
                    end));
        }
    }

    /** They are a text, a list of texts, or a list of objects, depending on the version. */
    private static List<DcgmMessage> messages(JsonNode node) {
        return (node.isArray() ? Streams.stream(node) : Stream.of(node))
                .map(entry -> entry.isObject()
                        ? new DcgmMessage(
                                texts(entry.has("warning") ? entry.path("warning") : entry.path("warnings")),
                                entry.path("error_id").asInt(),
                                entry.path("error_category").asInt())
                        : new DcgmMessage(texts(entry)))
                .filter(message -> !message.text().isEmpty() || message.id() != 0)
                .toList();
    }

    private static String texts(JsonNode node) {
        return node.isArray() ? Streams.stream(node).map(DcgmJson::texts).collect(joining("; ")) : node.asText("");
    }
}
