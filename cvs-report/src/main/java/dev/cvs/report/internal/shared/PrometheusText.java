package dev.cvs.report.internal.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A result for node_exporter's text-file collector, which takes no timestamps and refuses a file with a series twice.
 * Prometheus's own client is not used, since its jars break when Spring Boot pins some of them to another version.
 */
public final class PrometheusText {

    private static final ImmutableList<Verdict> NODE_VERDICTS =
            ImmutableList.of(Verdict.PASS, Verdict.FAIL, Verdict.ERROR);

    private static final Escaper LABEL_VALUE = Escapers.builder()
            .addEscape('\\', "\\\\")
            .addEscape('"', "\\\"")
            .addEscape('\n', "\\n")
            .build();

    private record Labels(ImmutableSortedMap<String, String> values) {
        Labels add(String name, String value) {
            return new Labels(ImmutableSortedMap.<String, String>naturalOrder()
                    .putAll(values)
                    .put(name, value)
                    .buildOrThrow());
        }

        String text() {
            return values.entrySet().stream()
                    .map(label -> label.getKey() + "=\"" + LABEL_VALUE.escape(label.getValue()) + "\"")
                    .collect(Collectors.joining(",", "{", "}"));
        }
    }

    private PrometheusText() {}

    public static void write(RunResult run, OutputStream out) throws IOException {
        Labels suite = new Labels(ImmutableSortedMap.of("suite", run.name()));
        double ended = run.started().getEpochSecond() + Math.floor(run.seconds());
        Map<Labels, Double> checked = new HashMap<>();
        Map<Labels, Double> verdicts = new HashMap<>();
        run.nodes().forEach((node, own) -> {
            checked.put(suite.add("node", node), ended);
            // A node that no job checked is as unknown as one that could not be checked.
            NODE_VERDICTS.forEach(verdict -> verdicts.put(
                    suite.add("node", node).add("verdict", verdict.name()),
                    verdict == (own == Verdict.SKIPPED ? Verdict.ERROR : own) ? 1.0 : 0.0));
        });
        Map<Labels, Double> findings = new HashMap<>();
        Map<Labels, Double> values = new HashMap<>();
        for (JobResult job : run.jobs()) {
            // Prometheus has a label "job" of its own.
            Labels test = suite.add("test", job.title());
            job.findings().stream()
                    .filter(Finding::blocks)
                    .forEach(finding -> findings.merge(
                            test.add("node", finding.node().orElse(""))
                                    .add("code", finding.code())
                                    .add("verdict", finding.verdict().name()),
                            1.0,
                            Double::sum));
            Map<String, Metric.Better> directions = new HashMap<>();
            job.metrics().forEach(metric -> directions.put(metric.name(), metric.better()));
            Map<List<String>, Double> summed = new HashMap<>();
            for (Measurement value : job.measurements()) {
                Metric.Better better = directions.getOrDefault(value.metric(), Metric.Better.NEITHER);
                if (better != Metric.Better.NEITHER) {
                    summed.merge(
                            List.of(value.node().orElse(""), value.metric(), value.unit()),
                            value.value(),
                            better == Metric.Better.HIGHER ? Math::min : Math::max);
                }
            }
            summed.forEach((key, worst) -> values.put(
                    test.add("node", key.get(0)).add("metric", key.get(1)).add("unit", key.get(2)), worst));
        }
        String text = String.join(
                "",
                gauge("cvs_run_timestamp_seconds", "When the run ended.", Map.of(suite, ended)),
                gauge(
                        "cvs_run_passed",
                        "1 if the run passed, and otherwise 0.",
                        Map.of(suite, run.verdict() == Verdict.PASS ? 1.0 : 0.0)),
                gauge("cvs_node_checked_timestamp_seconds", "When the node's last check ended.", checked),
                gauge("cvs_node_verdict", "1 for the node's verdict, and 0 for the others.", verdicts),
                gauge("cvs_findings", "How many findings of a code stand against a pass.", findings),
                gauge("cvs_worst_value", "The worst value of a metric on a node.", values));
        out.write(text.getBytes(UTF_8));
    }

    private static String gauge(String name, String help, Map<Labels, Double> points) {
        return points.isEmpty()
                ? ""
                : points.entrySet().stream()
                        .map(point -> name + point.getKey().text() + " " + point.getValue() + "\n")
                        .sorted()
                        .collect(Collectors.joining(
                                "", "# HELP " + name + " " + help + "\n# TYPE " + name + " gauge\n", ""));
    }
}
