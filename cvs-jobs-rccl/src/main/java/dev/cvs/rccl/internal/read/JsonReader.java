package dev.cvs.rccl.internal.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import dev.cvs.ByteSize;
import dev.cvs.Numbers;
import dev.cvs.jobs.internal.JsonLines;
import dev.cvs.log.LinePrefix;
import dev.cvs.log.LogLine;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import dev.cvs.result.Finding;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads rccl-tests' JSON output, which is an array of records or one record a line. */
final class JsonReader {
    /** C++ writes these bare and in lower case, which no JSON parser takes. */
    private static final Pattern NOT_FINITE = Pattern.compile("(:\\s*+)(-?(?:nan|inf))(?=\\s*+(?:[,}]|$))");

    private static final CharMatcher PUNCTUATION = CharMatcher.anyOf("{}[]\"");
    private static final ImmutableSet<String> FIELDS = ImmutableSet.of(
            "name",
            "size",
            "type",
            "redop",
            "inPlace",
            "time",
            "algBw",
            "busBw",
            "wrong",
            "nodes",
            "ranks",
            "gpus",
            "gpusPerRank");
    private static final int MAX_CHARS = 16 << 20;
    private static final int MAX_LINES = 500_000;

    private final OutputQuota quota = new OutputQuota();
    private final JsonLines json = new JsonLines();

    private final Map<List<Object>, BenchmarkRun> runs = new LinkedHashMap<>();

    /** Whether a line has looked like the start of JSON. */
    boolean isBegun() {
        return json.lineCount() > 0;
    }

    /** Leaves out a launcher's prefix and lines that can be no part of a record, such as a shell's prompt. */
    void accept(LogLine line) {
        if (isFull()) {
            return;
        }
        boolean piece = json.isContinuedBy(line);
        if (isBegun()
                || line.text().indexOf('{') >= 0
                || line.text().stripTrailing().endsWith("[")) {
            String rest = piece ? line.text() : LinePrefix.strip(line.text());
            if (piece || (isBegun() ? PUNCTUATION.matchesAnyOf(rest) : JsonLines.opens(rest))) {
                json.add(line, NOT_FINITE.matcher(rest).replaceAll("$1\"$2\""));
            }
        }
    }

    private boolean isFull() {
        return json.length() > MAX_CHARS || json.lineCount() > MAX_LINES;
    }

    /** One run for each collective and number of ranks, and at least one. */
    List<BenchmarkRun> finish() {
        if (isFull()) {
            anyRun().excess = new ByteSize(MAX_CHARS) + " or " + MAX_LINES + " lines of JSON";
            return List.of(anyRun());
        }
        json.read(parser -> {
                    for (JsonToken token = parser.nextToken();
                            token != null && anyExcess() == null;
                            token = parser.nextToken()) {
                        LogLine line = json.lineAt(parser);
                        if (token == JsonToken.START_OBJECT) {
                            add(flatRecord(parser), line);
                        } else if (token != JsonToken.START_ARRAY && token != JsonToken.END_ARRAY) {
                            anyRun().noteGarbled(line);
                        }
                    }
                })
                .flatMap(Finding::evidence)
                .ifPresent(line -> anyRun().noteGarbled(line));
        anyRun().excess = anyExcess();
        return List.copyOf(runs.values());
    }

    private @Nullable String anyExcess() {
        return quota.excess(runs.size(), 0);
    }

    /** Only the fields that are used, so that a record of any size takes little memory. */
    private static JsonNode flatRecord(JsonParser json) throws IOException {
        ObjectNode record = JsonNodeFactory.instance.objectNode();
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
            if (json.nextToken().isScalarValue() && FIELDS.contains(field)) {
                record.set(field, json.readValueAsTree());
            } else if (FIELDS.contains(field)) {
                record.put(field, "?");
            }
            json.skipChildren();
        }
        return record;
    }

    private void add(JsonNode record, LogLine line) {
        double[] figures = Stream.of("size", "inPlace", "time", "algBw", "busBw")
                .flatMapToDouble(field -> Numbers.parse(record.path(field).asText()).stream())
                .toArray();
        String wrong = record.path("wrong").asText("N/A").strip();
        boolean unchecked = wrong.equals("N/A") || wrong.isEmpty();
        if (figures.length < 5
                || !isName(record.path("name"))
                || !isName(record.path("type"))
                || (!unchecked && Numbers.parse(wrong).isEmpty())) {
            anyRun().noteGarbled(line);
            return;
        }
        // A build without MPI gives only "gpus".
        int ranks = record.path("ranks").asInt(record.path("gpus").asInt())
                * record.path("gpusPerRank").asInt(1);
        BenchmarkRun run = run(BenchmarkNames.collective(record.path("name").asText()), ranks);
        run.nodes = record.path("nodes").asInt();
        run.last = line;
        quota.add(
                run,
                new Row(
                        (long) figures[0],
                        record.path("type").asText(),
                        record.path("redop").asText(),
                        figures[1] == 0 ? Row.OUT_OF_PLACE : Row.IN_PLACE,
                        figures[2],
                        figures[3],
                        figures[4],
                        Numbers.parse(wrong),
                        !unchecked,
                        line));
    }

    /** A damaged name would otherwise count as a further collective or type. */
    private static boolean isName(JsonNode value) {
        return value.isTextual() && value.asText().matches("[\\w-]+");
    }

    private BenchmarkRun anyRun() {
        return runs.values().stream().findFirst().orElseGet(() -> run(BenchmarkNames.UNKNOWN, 0));
    }

    private BenchmarkRun run(String collective, int ranks) {
        return runs.computeIfAbsent(List.of(collective, ranks), key -> {
            BenchmarkRun run = new BenchmarkRun();
            run.fromJson = true;
            run.collective = collective;
            run.ranks = ranks;
            return run;
        });
    }
}
