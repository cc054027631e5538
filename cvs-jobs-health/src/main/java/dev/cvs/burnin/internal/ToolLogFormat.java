package dev.cvs.burnin.internal;

import dev.cvs.Help;
import dev.cvs.burnin.internal.config.FailPattern;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.log.LinePrefix;
import dev.cvs.log.LineQuota;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Judges a tool's saved output. Where a launcher has mixed the lines of several tasks or hosts, each is judged apart. */
public record ToolLogFormat(List<Metric> metrics, Supplier<ToolReader> readers)
        implements LogFormat<ToolLogFormat.Settings> {
    /** As srun, mpirun, pdsh, torchrun, kubectl, Docker Compose and Ray mark them. The tools' own tags have capitals. */
    private static final Pattern SOURCE = Pattern.compile(
            "\\s*+(\\d++:(?: |$)|\\[[\\w@,.-]++](?:<std(?:out|err)>)?: ?|\\[(?:\\d++|pod/[\\w./-]++)](?: |$)"
                    + "|[a-z][a-z_.-]*+\\d[\\w.-]*+(?::| ++\\|)(?: |$)|\\([^()]*\\bpid=[^()]*+\\) ?)");

    private static final int MAX_SOURCES = 100_000;

    /** The keys of {@code --set}. */
    public record Settings(
            @Help("RE2 expressions. A line that matches one fails the file.")
            List<String> failPatterns) {
        public Settings {
            FailPattern.all(failPatterns);
        }
    }

    @Override
    public Class<Settings> settingsClass() {
        return Settings.class;
    }

    @Override
    public List<Metric> metrics(Settings settings) {
        return metrics;
    }

    @Override
    public Judge newJudge(Settings settings) {
        List<FailPattern> patterns = FailPattern.all(settings.failPatterns());
        return new Sources(() -> new ProcessOutput(() -> readers.get().failingOn(patterns)));
    }

    private static final class Sources implements Judge {
        private final Supplier<ProcessOutput> transcripts;
        private final LineQuota quota = new LineQuota();
        private final Map<String, ProcessOutput> bySource = new LinkedHashMap<>();

        Sources(Supplier<ProcessOutput> transcripts) {
            this.transcripts = transcripts;
            bySource.put("", transcripts.get());
        }

        @Override
        public void accept(LogLine line) {
            if (!quota.admits(line)) {
                return;
            }
            String text = LinePrefix.stripTime(line.text());
            Matcher prefix = SOURCE.matcher(text);
            boolean marked = prefix.lookingAt();
            boolean named = marked && bySource.size() < MAX_SOURCES;
            String source = named ? prefix.group(1).replaceAll("<std...>|[\\[\\]:| ]", "") : "";
            bySource.computeIfAbsent(source, key -> transcripts.get())
                    .accept(new LogLine(
                            line.file(),
                            line.line(),
                            marked ? LinePrefix.stripTime(text.substring(prefix.end())) : text));
        }

        @Override
        public Outcome finish() {
            if (quota.refusal().isPresent()) {
                return Outcome.builder()
                        .addFindings(Finding.error("too-large", quota.refusal().get()))
                        .build();
            }
            Outcome.Builder outcome = Outcome.builder();
            Map<String, String> facts = new LinkedHashMap<>();
            bySource.forEach((source, transcript) -> {
                Outcome own = transcript.outcome();
                // Among marked lines, the unmarked ones are the launcher's own, and need hold no result.
                boolean launcher = source.isEmpty() && bySource.size() > 1;
                Map<String, String> labels = bySource.size() > 2 ? Map.of("source", source) : Map.of();
                own.findings().stream()
                        .filter(finding -> !(launcher && finding.code().equals(ToolReader.NO_RESULTS)))
                        .forEach(finding -> outcome.addFindings(finding.labelled(labels)));
                outcome.addAllMeasurements(own.measurements());
                facts.putAll(own.facts());
            });
            return outcome.facts(facts).build();
        }
    }
}
