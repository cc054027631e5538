package dev.cvs.burnin.internal;

import dev.cvs.Help;
import dev.cvs.burnin.internal.config.FailPattern;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.log.LineQuota;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.function.Supplier;

/** Judges a tool's saved output. */
public record ToolLogFormat(List<Metric> metrics, Supplier<ToolReader> readers)
        implements LogFormat<ToolLogFormat.Settings> {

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
        ProcessOutput output = new ProcessOutput(() -> readers.get().failingOn(patterns));
        LineQuota quota = new LineQuota();
        return new Judge() {
            @Override
            public void accept(LogLine line) {
                if (quota.admits(line)) {
                    output.accept(line);
                }
            }

            @Override
            public Outcome finish() {
                return quota.refusal()
                        .map(why -> Outcome.builder()
                                .addFindings(Finding.error("too-large", why))
                                .build())
                        .orElseGet(() -> TwinComparison.addTo(output.outcome(), List.of()));
            }
        };
    }
}
