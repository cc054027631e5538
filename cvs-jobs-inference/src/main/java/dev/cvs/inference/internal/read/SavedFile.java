package dev.cvs.inference.internal.read;

import com.google.common.collect.Lists;
import dev.cvs.Numbers;
import dev.cvs.inference.FailureLimit;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.JsonLines;
import dev.cvs.log.LinePrefix;
import dev.cvs.log.LineQuota;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds out what kind of output a file is, and judges each run in it. */
final class SavedFile implements LogFormat.Judge {
    static final String NOTHING = "no-results";

    private static final Pattern SAMPLE_START = Pattern.compile("(?:vllm|sglang):\\w");

    private final SavedOutput.Settings settings;
    private final List<Metric> metrics;
    private final JsonRecords json = new JsonRecords();
    private final ConsoleReader console = new ConsoleReader();
    private final ServerLog server;
    private final KvTransfers transfers = new KvTransfers();
    private final MetricsPage scrape = new MetricsPage();
    private final LineQuota quota = new LineQuota();
    private boolean begun;
    private boolean prefixed;
    private boolean allJson;

    SavedFile(SavedOutput.Settings settings, List<Metric> metrics, boolean sglang) {
        server = new ServerLog(sglang);
        this.settings = settings;
        this.metrics = metrics;
    }

    @Override
    public void accept(LogLine line) {
        String text = line.text();
        if (!begun) {
            String rest = LinePrefix.strip(text);
            // A remark, a shell's prompt or a Markdown fence may come first.
            begun = !rest.isEmpty() && "#$`".indexOf(rest.charAt(0)) < 0;
            allJson = JsonLines.opens(rest);
            prefixed = rest.length() < text.stripLeading().length();
        }
        if (allJson) {
            keepJson(line, prefixed ? LinePrefix.strip(text) : text);
        } else if (text.contains("{\"") && text.contains("\"completed\":") && text.contains("_throughput\":")) {
            keepJson(line, text.substring(text.indexOf("{\"")));
        } else if ((text.contains("vllm:") || text.contains("sglang:"))
                && SAMPLE_START.matcher(LinePrefix.strip(text)).lookingAt()) {
            if (quota.admits(line)) {
                scrape.accept(LinePrefix.strip(text));
            }
        } else {
            console.accept(line);
            server.accept(line);
            transfers.accept(line);
        }
    }

    private void keepJson(LogLine line, String text) {
        if (quota.admits(line) && !text.startsWith("```")) {
            json.accept(new LogLine(line.file(), line.line(), text));
        }
    }

    @Override
    public Outcome finish() {
        if (quota.refusal().isPresent()) {
            return Outcome.builder()
                    .addFindings(Finding.error("too-large", quota.refusal().get()))
                    .build();
        }
        Outcome.Builder outcome = Outcome.builder().putAllFacts(server.facts());
        List<BenchmarkFigures> summaries = console.finish();
        json.finish().ifPresent(outcome::addFindings);
        List<JsonRecords.Item> records = RunPairing.merge(summaries, json.items());
        List<Outcome> runs = new ArrayList<>();
        summaries.forEach(summary -> runs.add(judged(summary, true)));
        records.forEach(item -> runs.add(judged(item)));
        if (scrape.size() > 0) {
            BenchmarkFigures page =
                    RequestCounters.of(scrape, settings.maxFailed().orElse(FailureLimit.NONE));
            if (runs.isEmpty()) {
                runs.add(outcome(page));
            } else {
                page.findings().stream()
                        .filter(finding -> finding.verdict() == Verdict.FAIL)
                        .forEach(outcome::addFindings);
            }
        }
        if (server.recognized()) {
            server.failure().ifPresent(outcome::addFindings);
        }
        transfers.finding(settings.maxFailed().orElse(FailureLimit.NONE)).ifPresent(outcome::addFindings);
        Map<String, String> facts = new LinkedHashMap<>(server.facts());
        for (int index = 0; index < runs.size(); index++) {
            Map<String, String> label =
                    runs.size() > 1 ? Map.of(InferenceMetrics.RUN, Integer.toString(index + 1)) : Map.of();
            runs.get(index).measurements().forEach(value -> outcome.addMeasurements(value.labelled(label)));
            runs.get(index).findings().forEach(finding -> outcome.addFindings(finding.labelled(label)));
            facts.putAll(runs.get(index).facts());
        }
        if (runs.isEmpty() && outcome.build().findings().isEmpty()) {
            withoutRuns(outcome);
        }
        return outcome.measurements(
                        InferenceMetrics.headlinesFirst(outcome.build().measurements()))
                .facts(facts)
                .build();
    }

    private void withoutRuns(Outcome.Builder outcome) {
        Optional<LogLine> ready = server.readyLine();
        if (ready.isPresent()) {
            outcome.addMeasurements(InferenceMetrics.READY.measured(1).shownBy(ready.get()))
                    .addFindings(
                            Finding.warning("no-benchmark", "the server became ready; its log shows no benchmark"));
        } else if (server.recognized()) {
            outcome.addFindings(Finding.error("incomplete", "the log ends before the server is ready")
                    .shownBy(server.lastLine().orElse(null)));
        } else {
            outcome.addFindings(server.failure()
                    .orElse(Finding.error(
                            NOTHING, "it holds no benchmark result, server log, /metrics page or lm-eval result")));
        }
    }

    private Outcome judged(JsonRecords.Item item) {
        if (ResultJsonReader.recognizes(item)) {
            return judged(ResultJsonReader.read(item), !ResultJsonReader.dummyWeights(item));
        }
        return EvaluationScores.recognizes(item)
                ? EvaluationScores.readSaved(item)
                : Outcome.builder()
                        .addFindings(Finding.error(
                                RequestGate.UNREADABLE,
                                "a JSON record has neither a benchmark's 'completed' nor lm-eval's 'results'"))
                        .build();
    }

    private Outcome judged(BenchmarkFigures figures, boolean trained) {
        if (figures.get(InferenceMetrics.COMPLETED).isPresent()
                || figures.findings().isEmpty()) {
            new RequestGate(
                            settings.numPrompts(),
                            settings.maxFailed(),
                            settings.outputLen(),
                            new AnswerAudit(settings.outputLen(), trained, 0))
                    .judge(figures);
        }
        figures.perGpu(settings.gpus());
        figures.derive(
                InferenceMetrics.TTFT_PER_TOKEN,
                figures.get("mean_ttft_ms"),
                Numbers.parse(figures.labels().getOrDefault(InferenceMetrics.INPUT_LEN, "")));
        return outcome(figures);
    }

    private Outcome outcome(BenchmarkFigures figures) {
        return Outcome.builder()
                .measurements(Lists.transform(figures.measurements(metrics), value -> value.labelled(figures.labels())))
                .findings(Lists.transform(figures.findings(), finding -> finding.labelled(figures.labels())))
                .facts(figures.facts())
                .build();
    }
}
