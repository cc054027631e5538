package dev.cvs.report.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import dev.cvs.report.internal.shared.LogNames;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/**
 * What a run knows of each node, for {@code nodes.js}. It is packed in chunks, so that the page of ten thousand nodes stays a few
 * megabytes and a look-up unpacks only one.
 *
 * @param nodes those of the chunk, as a JSON list
 * @param packed for each of them its jobs, as JSON, gzipped and in Base64
 */
record NodePages(String nodes, String packed) {

    private static final int NODES_PER_CHUNK = 64;
    private static final ObjectMapper JSON = new ObjectMapper();

    /** One job, by node. */
    private record Job(
            JobResult result,
            ListMultimap<Optional<String>, Finding> findings,
            ListMultimap<Optional<String>, Measurement> values,
            ListMultimap<String, String> logs) {

        static Job of(JobResult result) {
            ListMultimap<String, String> logs = ArrayListMultimap.create();
            result.logs()
                    .forEach(
                            log -> LogNames.owner(log, result.nodes().keySet()).ifPresent(node -> logs.put(node, log)));
            result.location()
                    .ifPresent(search -> search.groups()
                            .forEach(group -> group.nodes().forEach(node -> logs.putAll(node, group.logs()))));
            return new Job(
                    result,
                    Multimaps.index(result.findings(), Finding::node),
                    Multimaps.index(result.measurements(), Measurement::node),
                    logs);
        }

        Map<String, Object> about(String node) {
            List<Finding> own = findings.get(Optional.of(node));
            Set<List<Object>> failed = own.stream()
                    .filter(finding -> finding.verdict() == Verdict.FAIL)
                    .map(finding -> List.<Object>of(
                            finding.metric().orElse(""),
                            Grouping.without(finding.labels(), List.of(Finding.CHECK, Finding.AGAINST))))
                    .collect(toSet());
            return ImmutableMap.of(
                    "job", ReportText.title(result),
                    "verdict", requireNonNull(result.nodes().get(node)),
                    "findings", Lists.transform(own, finding -> VerdictStyle.of(finding) + ": " + finding.message()),
                    "values",
                            Lists.transform(
                                    values.get(Optional.of(node)),
                                    value -> List.of(
                                            value.metric(),
                                            ReportText.labels(value.labels()),
                                            ReportText.amount(value.value(), value.unit())
                                                    + (failed.contains(List.of(value.metric(), value.labels()))
                                                            ? " ✕"
                                                            : ""))),
                    "parts",
                            Stream.ofNullable(result.inventory().get(node))
                                    .flatMap(inventory -> inventory.parts().stream())
                                    .map(part -> List.of(
                                            part.name(),
                                            part.model(),
                                            part.serial().orElse(""),
                                            ReportText.labels(part.details())))
                                    .toList(),
                    "logs", Lists.transform(logs.get(node), log -> List.of(log, FindingCards.href(log))));
        }
    }

    static List<NodePages> of(Overview overview) {
        List<Job> jobs = overview.run().jobs().stream().map(Job::of).toList();
        return Lists.partition(List.copyOf(overview.nodes().keySet()), NODES_PER_CHUNK).stream()
                .map(nodes -> pack(nodes, jobs))
                .toList();
    }

    private static NodePages pack(List<String> nodes, List<Job> jobs) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(ReportText.plain(JSON.writeValueAsString(Lists.transform(
                            nodes,
                            node -> jobs.stream()
                                    .filter(job -> job.result().nodes().containsKey(node))
                                    .map(job -> job.about(node))
                                    .toList())))
                    .getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new NodePages(
                JSON.valueToTree(nodes).toString(), Base64.getEncoder().encodeToString(bytes.toByteArray()));
    }
}
