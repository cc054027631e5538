package dev.cvs.rccl.internal.run;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multiset;
import dev.cvs.Numbers;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.job.JobContext;
import dev.cvs.rccl.RcclConfig;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import dev.cvs.rccl.internal.read.CycleRows;
import dev.cvs.rccl.internal.read.Row;
import dev.cvs.result.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** A job's rows as the JSON files that ROCm CVS leaves: every row, those of each data type, and the means of the cycles. */
final class ResultFiles {
    private final RcclConfig config;
    private final int nodes;
    private final List<ObjectNode> combined = new ArrayList<>();
    private final List<ObjectNode> aggregated = new ArrayList<>();

    ResultFiles(RcclConfig config, int nodes) {
        this.config = config;
        this.nodes = nodes;
    }

    void add(String collective, List<Row> rows) {
        Multiset<List<Object>> seen = HashMultiset.create();
        for (Row row : rows) {
            combined.add(record(collective, row)
                    .put("numCycle", seen.add(List.of(row.size(), row.op(), row.placement()), 1) % config.cycles())
                    .put("redop", row.op().isEmpty() ? "none" : row.op())
                    .put("time", row.time())
                    .put("algBw", row.algBw())
                    .put("busBw", row.busBw())
                    .put(
                            "wrong",
                            row.wrong().isPresent() ? Numbers.format(row.wrong().getAsDouble()) : "N/A"));
        }
        for (CycleRows cycles : CycleRows.of(rows)) {
            ObjectNode record = record(collective, cycles.first())
                    .put("num_runs", cycles.rows().size());
            ImmutableMap.<String, ToDoubleFunction<Row>>of("busBw", Row::busBw, "algBw", Row::algBw, "time", Row::time)
                    .forEach((name, figure) -> record.put(name + "_mean", cycles.mean(figure))
                            .put(name + "_std", cycles.deviation(figure)));
            aggregated.add(record);
        }
    }

    /** The text of the combined and the aggregated file, by name; none if nothing was measured. */
    Map<String, String> named(String stem) {
        return combined.isEmpty()
                ? Map.of()
                : ImmutableMap.of(stem + ".json", array(combined), stem + "_aggregated.json", array(aggregated));
    }

    /** Leaves the files on the head, if that was asked for. A failure says nothing about the hardware, so it is a warning. */
    List<Finding> upload(JobContext context) {
        if (config.resultFile().isEmpty() || combined.isEmpty()) {
            return List.of();
        }
        String path = config.resultFile().get().replace("{job}", context.id());
        String stem = path.replaceFirst("\\.json$", "");
        Map<String, String> files = new LinkedHashMap<>();
        files.put(path, array(combined));
        files.put(stem + "_aggregated.json", array(aggregated));
        combined.stream()
                .collect(groupingBy(record -> record.path("type").asText(), LinkedHashMap::new, toList()))
                .forEach((type, records) -> files.put(stem + "_" + type + ".json", array(records)));
        Orchestrator head = context.orchestrator().host().on(context.nodes().subList(0, 1));
        return files.entrySet().stream()
                .flatMap(file -> upload(head, file.getKey(), file.getValue()).stream()
                        .map(why -> Finding.warning(
                                "not-saved",
                                file.getKey() + " could not be saved on "
                                        + context.nodes().get(0) + ": " + why)))
                .toList();
    }

    private static Optional<String> upload(Orchestrator head, String path, String text) {
        try {
            Path local = Files.createTempFile("cvs-rccl", ".json");
            try {
                Files.setPosixFilePermissions(
                        Files.writeString(local, text), PosixFilePermissions.fromString("rw-r--r--"));
                return head.upload(local, path).stream()
                        .filter(result -> !result.succeeded())
                        .map(ExecResult::explain)
                        .findAny();
            } finally {
                Files.delete(local);
            }
        } catch (IOException e) {
            return Optional.of(e.toString());
        }
    }

    private ObjectNode record(String collective, Row row) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("name", BenchmarkNames.inJson(collective))
                .put("size", row.size())
                .put("type", row.type())
                .put("inPlace", row.placement().equals(Row.IN_PLACE) ? 1 : 0)
                .put("nodes", nodes)
                .put("ranks", nodes * config.ranksPerNode())
                .put("ranksPerNode", config.ranksPerNode())
                .put("gpusPerRank", config.threadsPerRank() * config.gpusPerThread());
    }

    private static String array(List<ObjectNode> records) {
        return records.stream().map(ObjectNode::toString).collect(joining(",\n", "[\n", "\n]\n"));
    }
}
