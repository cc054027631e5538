package dev.cvs.rccl.internal.read;

import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.internal.shared.LineSplitter;
import dev.cvs.job.Outcome;
import dev.cvs.jobs.internal.NcclTransport;
import dev.cvs.jobs.internal.failure.BlameRule;
import dev.cvs.jobs.internal.failure.FailureEvidence;
import dev.cvs.log.LogLine;
import dev.cvs.rccl.internal.config.Criteria;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** What one live launch printed and wrote, and its judgement. */
public final class LaunchOutput {
    /** The outcome, with the rows that it rests on. */
    public record Judgement(Outcome outcome, List<Row> rows) {}

    private final ExpectedRun expected;
    private final Criteria criteria;
    private final List<String> nodes;
    private final Optional<String> jsonFile;
    private final TableReader table = new TableReader();
    private Optional<List<BenchmarkRun>> json = Optional.empty();
    private Optional<SetUpFault> setUpFault = Optional.empty();
    private List<Finding> setUpFindings = List.of();

    /** The JSON file is the one that the benchmark was told to write, if any. */
    public LaunchOutput(ExpectedRun expected, Criteria criteria, List<String> nodes, Optional<String> jsonFile) {
        this.expected = expected;
        this.criteria = criteria;
        this.nodes = nodes;
        this.jsonFile = jsonFile;
    }

    public void accept(LogLine line) {
        table.accept("", line);
        if (setUpFault.isEmpty() && latestSize().isEmpty()) {
            setUpFault = SetUpFault.shownBy(line);
            setUpFindings =
                    setUpFault.map(fault -> fault.finding(line)).stream().toList();
        }
    }

    public void acceptJson(String text) {
        JsonReader reader = new JsonReader();
        LineSplitter.split(jsonFile.orElseThrow(), text).forEach(reader::accept);
        json = Optional.of(reader.finish());
    }

    public Optional<Long> latestSize() {
        return table.latestSize();
    }

    /** Whatever the exit code: the benchmark exits with 0 after an option that it does not know. */
    public boolean neverStarted() {
        return setUpFault.isPresent() && latestSize().isEmpty();
    }

    /** What the library said of its network. */
    public NcclTransport transport() {
        return table.finish().get(0).transport;
    }

    public Judgement judge(ProcessStatus launcher) {
        List<BenchmarkRun> runs = table.finish();
        BenchmarkRun run = runs.get(0);
        List<Finding> findings = faults(runs, launcher);
        if (runs.size() > 1) {
            return new Judgement(Outcome.builder().findings(findings).build(), List.of());
        }
        List<Row> rows = jsonFile.isPresent() && findings.stream().noneMatch(Finding::blocks)
                ? exactRows(run, findings)
                : run.rows;
        Outcome figures = new RowAnalysis(criteria)
                .apply(
                        run,
                        expected.atAskedSizes(rows, run.ranks),
                        nodes.size(),
                        Map.of("collective", expected.collective().orElseThrow()),
                        findings.stream().noneMatch(Finding::blocks));
        return new Judgement(Outcome.builder().findings(findings).from(figures).build(), rows);
    }

    private List<Finding> faults(List<BenchmarkRun> runs, ProcessStatus launcher) {
        if (neverStarted() || setUpFault.equals(Optional.of(SetUpFault.TYPE))) {
            return new ArrayList<>(setUpFindings);
        }
        List<Finding> findings = new ArrayList<>();
        BenchmarkRun run = runs.get(0);
        // Only a node that was out of reach or unusable is to blame for how the launcher ended.
        boolean ownFault = launcher.state() == State.UNREACHABLE || launcher.state() == State.BROKEN;
        launcher.finding()
                .map(finding -> ownFault
                        ? finding
                        : finding.onNobody()
                                .shownBy(run.failure()
                                        .flatMap(FailureEvidence::line)
                                        .orElse(run.last)))
                .ifPresent(findings::add);
        if (runs.size() > 1) {
            findings.add(Finding.error(
                    "ranks",
                    "the ranks ran apart instead of together; check that the benchmark in tests_dir was built with MPI=1,"
                            + " for the MPI in mpi_dir"));
        } else if (launcher.state() == State.EXITED) {
            findings.addAll(RunJudge.judge(run, expected, Map.of()));
        } else {
            run.failure()
                    .filter(sign -> sign.cause().isHardware())
                    .ifPresent(sign -> findings.addAll(BlameRule.inSharedLog(run.signs, sign)));
        }
        // A log has the host's own name, which need not be that of a node.
        findings.replaceAll(
                finding -> finding.node().filter(nodes::contains).isPresent() ? finding : finding.onNobody());
        return findings;
    }

    /** The table rounds to two decimals, so the JSON file's figures are used, with the table's lines as their evidence. */
    private List<Row> exactRows(BenchmarkRun run, List<Finding> findings) {
        if (json.isEmpty()) {
            findings.add(Finding.error("no-results", "the benchmark did not write " + jsonFile.orElseThrow()));
            return run.rows;
        }
        // The table has already vouched for the ranks, and the JSON file does not count threads.
        ExpectedRun inJson =
                new ExpectedRun(expected.collective(), expected.type(), OptionalInt.empty(), expected.sweep(), false);
        json.get().forEach(one -> {
            one.ranks = run.ranks;
            RunJudge.judge(one, inJson, Map.of()).stream()
                    .filter(Finding::blocks)
                    .forEach(findings::add);
        });
        List<Row> exact = json.get().get(0).rows;
        if (exact.size() != run.rows.size()) {
            return run.rows;
        }
        return IntStream.range(0, exact.size())
                .mapToObj(index -> run.rows.get(index).refinedBy(exact.get(index)))
                .toList();
    }
}
