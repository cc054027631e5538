package dev.cvs.internal.shared;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.log.LineQuota;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Gives each source in a saved file a judge of its own, and puts their outcomes together. */
public final class SeparateJudges implements GroupJudge {
    private final Supplier<? extends LogFormat.Judge> judges;
    private final BiPredicate<String, Outcome> isBystander;
    private final Map<String, LogFormat.Judge> bySource = new LinkedHashMap<>();
    private final LineQuota quota = new LineQuota();

    /** A bystander is a source whose outcome does not count, unless all are. */
    public SeparateJudges(Supplier<? extends LogFormat.Judge> judges, BiPredicate<String, Outcome> isBystander) {
        this.judges = judges;
        this.isBystander = isBystander;
    }

    /** Every source must show its own result. Among labelled lines, the others are the launcher's, and need not. */
    public static SeparateJudges eachAlone(Supplier<? extends LogFormat.Judge> judges) {
        return new SeparateJudges(
                judges,
                (source, outcome) -> source.isEmpty()
                        && outcome.measurements().isEmpty()
                        && outcome.findings().stream().noneMatch(finding -> finding.verdict() == Verdict.FAIL));
    }

    @Override
    public void accept(String source, LogLine line) {
        // Each judge may keep up to a quota of its own.
        if (bySource.size() <= 2 || quota.admits(line)) {
            bySource.computeIfAbsent(source, unused -> judges.get()).accept(line);
        }
    }

    @Override
    public Outcome finish() {
        if (quota.refusal().isPresent()) {
            return Outcome.builder()
                    .addFindings(Finding.error("too-large", quota.refusal().get()))
                    .build();
        }
        Map<String, Outcome> all = ImmutableMap.copyOf(Maps.transformValues(bySource, LogFormat.Judge::finish));
        Map<String, Outcome> counted = Maps.filterEntries(all, own -> !isBystander.test(own.getKey(), own.getValue()));
        if (counted.size() <= 1) {
            return Stream.concat(counted.values().stream(), all.values().stream())
                    .findFirst()
                    .orElseGet(() -> judges.get().finish());
        }
        Outcome.Builder outcome = Outcome.builder();
        Map<String, String> facts = new LinkedHashMap<>();
        counted.forEach((source, own) -> {
            Optional<String> host = LogSources.hostIn(source);
            own.findings().forEach(finding -> outcome.addFindings(LogSources.from(source, finding)));
            own.measurements()
                    .forEach(
                            value -> outcome.addMeasurements(host.map(value::on).orElse(value)));
            if (own.measurements().isEmpty()
                    && own.checked().isEmpty()
                    && own.findings().stream().noneMatch(Finding::blocks)) {
                outcome.addFindings(LogSources.from(source, Finding.error("no-results", "its lines hold no result")));
            }
            outcome.addAllChecked(own.checked()).addAllSeries(own.series());
            facts.putAll(own.facts());
        });
        return outcome.facts(facts).build();
    }
}
