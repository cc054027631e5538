package dev.cvs.rccl.internal.read;

import dev.cvs.ByteSize;
import dev.cvs.Help;
import dev.cvs.internal.shared.GroupJudge;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.failure.FailureSigns;
import dev.cvs.log.LogLine;
import dev.cvs.rccl.internal.config.BenchmarkNames;
import dev.cvs.rccl.internal.config.Criteria;
import dev.cvs.rccl.internal.config.SizeSweep;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/** Judges a saved text or JSON file, which may hold several runs. */
public final class SavedOutput implements LogFormat<SavedOutput.Settings> {
    /** What the runs should have been. With none of these, each run is held to its own header. */
    record Settings(
            @Help("The collective. It labels output that does not name one.")
            Optional<String> collective,

            @Help("The data type.") Optional<String> type,

            @Help("The number of ranks, counting each GPU as one.")
            OptionalInt ranks,

            @Help("The first message size.") Optional<ByteSize> minSize,
            @Help("No message was to be larger than this.") Optional<ByteSize> maxSize,

            @Help("Each size was to be this many times the one before.")
            OptionalInt stepFactor,

            @Help("How often the sweep was to run. The figures are then means.")
            OptionalInt cycles,

            @Help("Fail if the bus bandwidth falls by more than this from one size to the next.")
            Optional<Percent> bandwidthDip,

            @Help("Fail if a larger message finishes sooner by more than this.")
            Optional<Percent> latencyDip,

            @Help("The sizes among which dips are sought. Default: all.")
            List<ByteSize> dipSizes,

            @Help("The NICs of each node. With nic_gbps, it gives bus_bw_share.")
            OptionalInt nicsPerNode,

            @Help("The rate of one NIC in Gb/s.") OptionalDouble nicGbps) {
        Settings {
            new Criteria(cycles.orElse(1), bandwidthDip, latencyDip, dipSizes, nicsPerNode, nicGbps).check();
            new SizeSweep(
                            minSize.map(ByteSize::bytes).orElse(1L),
                            maxSize.map(ByteSize::bytes).orElse(Long.MAX_VALUE),
                            stepFactor.orElse(2),
                            0)
                    .check();
        }

        Criteria criteria() {
            return new Criteria(cycles.orElse(1), bandwidthDip, latencyDip, dipSizes, nicsPerNode, nicGbps);
        }

        ExpectedRun expectedOf(BenchmarkRun run) {
            LongSummaryStatistics seen = run.rows.stream()
                    .mapToLong(Row::size)
                    .filter(size -> size > 0)
                    .summaryStatistics();
            SizeSweep own = run.sweep != null ? run.sweep : new SizeSweep(seen.getMin(), seen.getMax(), 2, 0);
            long max = maxSize.map(ByteSize::bytes).orElse(own.max());
            long min = minSize.map(ByteSize::bytes).orElse(Math.min(own.min(), max));
            SizeSweep asked = new SizeSweep(
                    min,
                    Math.max(min, max),
                    stepFactor.isPresent() ? stepFactor.getAsInt() : own.factor(),
                    own.increment());
            boolean sweepGiven = minSize.isPresent() || maxSize.isPresent() || stepFactor.isPresent();
            return new ExpectedRun(
                    collective.map(BenchmarkNames::collective),
                    type,
                    ranks,
                    sweepGiven ? Optional.of(asked) : Optional.empty(),
                    run.validationOn);
        }
    }

    @Override
    public Class<Settings> settingsClass() {
        return Settings.class;
    }

    @Override
    public List<Metric> metrics(Settings settings) {
        return RcclMetrics.declared(settings.criteria());
    }

    @Override
    public Judge newJudge(Settings settings) {
        return new GroupJudge() {
            private final Map<String, TableReader> tables = new LinkedHashMap<>();
            private final Map<String, JsonReader> jsons = new LinkedHashMap<>();
            private final FailureSigns signs = new FailureSigns();

            @Override
            public void accept(String source, LogLine line) {
                tables.computeIfAbsent(source, unused -> new TableReader()).accept(source, line);
                jsons.computeIfAbsent(source, unused -> new JsonReader()).accept(line);
                signs.accept(source, line, FailureSigns.UNTIMED);
            }

            @Override
            public Outcome finish() {
                List<BenchmarkRun> runs = new ArrayList<>();
                tables.values().stream()
                        .map(TableReader::finish)
                        .filter(own -> own.stream().anyMatch(BenchmarkRun::isBegun))
                        .forEach(runs::addAll);
                boolean anyTable = !runs.isEmpty();
                // Among a table's lines, JSON with no result in it is some other program's.
                jsons.values().stream()
                        .filter(JsonReader::isBegun)
                        .flatMap(json -> json.finish().stream())
                        .filter(run -> !anyTable || !run.rows.isEmpty())
                        .forEach(runs::add);
                if (runs.isEmpty()) {
                    runs.add(new BenchmarkRun());
                }
                // A rank other than the one that prints the table may be the one that failed.
                if (runs.size() == 1
                        || runs.stream().allMatch(run -> run.failure().isEmpty())) {
                    runs.get(runs.size() - 1).signs = signs;
                }
                return judge(runs, settings);
            }
        };
    }

    private static Outcome judge(List<BenchmarkRun> runs, Settings settings) {
        Outcome.Builder outcome = Outcome.builder();
        Optional<Finding> excess =
                runs.stream().flatMap(run -> RunJudge.excess(run).stream()).findFirst();
        if (excess.isPresent()) {
            return outcome.addFindings(excess.get()).build();
        }
        for (int index = 0; index < runs.size(); index++) {
            BenchmarkRun run = runs.get(index);
            ExpectedRun expected = settings.expectedOf(run);
            Map<String, String> labels = new LinkedHashMap<>();
            labels.put(
                    "collective",
                    run.collective.equals(BenchmarkNames.UNKNOWN)
                            ? expected.collective().orElse(BenchmarkNames.UNKNOWN)
                            : run.collective);
            if (runs.size() > 1) {
                labels.put("run", Integer.toString(index + 1));
            }
            List<Finding> findings = RunJudge.judge(run, expected, labels);
            boolean whole = findings.stream().noneMatch(Finding::blocks);
            if (run.nodes > 1) {
                run.transport.judgeSaved().ifPresent(finding -> outcome.addFindings(finding.labelled(labels)));
            }
            outcome.addAllFindings(findings)
                    .from(new RowAnalysis(settings.criteria())
                            .apply(run, expected.atAskedSizes(run.rows, run.ranks), run.nodes, labels, whole));
        }
        return outcome.build();
    }
}
