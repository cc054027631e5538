package dev.cvs.report.internal;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import com.google.common.net.PercentEscaper;
import dev.cvs.Numbers;
import dev.cvs.log.LogLine;
import dev.cvs.report.internal.shared.LogNames;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The findings as the page lists them, and where a click on a node leads. A flood of them is cut to a bounded size. */
final class FindingCards {
    private static final int CARDS = 400;
    private static final int ROWS = 3000;
    private static final int ROWS_PER_CARD = 40;
    private static final PercentEscaper PATH = new PercentEscaper("-_./", false);

    /** One group. Not every finding of it may have a row. */
    record Card(String id, FindingGroup group, List<Row> rows) {}

    /**
     * One finding.
     *
     * @param detail what sets it apart from the others of its card
     * @param href the address of its log, if it has one
     * @param cells its evidence by column, if that is a row of the job's table
     */
    record Row(String id, Finding finding, String detail, String href, List<Map.Entry<String, String>> cells) {}

    /** The ids of a card, and of the place in it that is about a node. */
    record Target(String card, String id) {}

    private record Subject(int cell, Optional<String> node) {}

    private final List<Card> cards = new ArrayList<>();
    private final Map<Subject, Target> targets = new HashMap<>();
    private final Map<Integer, Set<String>> logs = new HashMap<>();
    private int rows;
    private int leftOut;

    FindingCards(List<FindingGroup> groups) {
        Set<String> explained = new HashSet<>();
        for (FindingGroup group : groups) {
            boolean firstAboutANode = group.style().blocks() && explained.addAll(group.nodes());
            if (cards.size() < CARDS || firstAboutANode) {
                add(group);
            } else {
                leftOut += group.findings().size();
            }
        }
    }

    /** A relative address for a file of the run folder; empty for any other, whatever its name looks like. */
    static String href(String file) {
        return file.startsWith("/") || Splitter.on('/').splitToList(file).contains("..")
                ? ""
                : "./" + PATH.escape(ReportText.plain(file));
    }

    /** The address of a file that the user has named. */
    static String href(Path file) {
        return (file.isAbsolute() ? "file://" : "./") + PATH.escape(ReportText.plain(file.toString()));
    }

    List<Card> cards() {
        return cards;
    }

    int warnings() {
        return (int) cards.stream().filter(card -> !card.group.style().blocks()).count();
    }

    /** The number of findings that have no card. */
    int leftOut() {
        return leftOut;
    }

    /** The node's worst finding in a job, else the job's worst that names nobody, else the job. */
    Target target(int cell, Optional<String> node) {
        Target job = new Target("job-" + cell, "job-" + cell);
        return targets.getOrDefault(
                new Subject(cell, node), targets.getOrDefault(new Subject(cell, Optional.empty()), job));
    }

    Target target(FindingGroup group) {
        Finding first = group.findings().get(0);
        return cards.stream()
                .filter(card -> card.group.cell() == group.cell())
                .flatMap(card -> card.rows.stream()
                        .filter(row -> row.finding.equals(first))
                        .map(row -> new Target(card.id, row.id)))
                .findFirst()
                .orElseGet(() -> target(group.cell(), first.node()));
    }

    private void add(FindingGroup group) {
        String id = "finding-" + cards.size();
        String message = group.message();
        Set<String> shared = group.labels().keySet();
        Set<Optional<String>> seen = new HashSet<>();
        List<Row> own = new ArrayList<>();
        for (Finding finding : group.findings()) {
            String detail = ReportText.joined(
                    " · ",
                    finding.message().equals(message) ? "" : finding.message(),
                    ReportText.labels(Grouping.without(finding.labels(), shared)),
                    partnersLog(group.job(), finding));
            boolean wanted = seen.add(finding.node()) || own.size() < ROWS_PER_CARD;
            boolean tells = finding.evidence().isPresent() || !detail.isEmpty();
            String place = id;
            if (wanted && tells && (own.isEmpty() || rows < ROWS)) {
                place = id + "-" + own.size();
                own.add(new Row(place, finding, detail, logOf(group, finding), cells(group.job(), finding)));
                rows++;
            }
            if (finding.blocks()) {
                targets.putIfAbsent(new Subject(group.cell(), finding.node()), new Target(id, place));
            }
        }
        cards.add(new Card(id, group, own));
    }

    /** Where only the head of a group prints, the line that convicts a node is in another's log. */
    private static String partnersLog(JobResult job, Finding finding) {
        return finding.evidence()
                .filter(unused -> job.location().isPresent() && finding.node().isPresent())
                .flatMap(line -> LogNames.owner(line.file(), job.nodes().keySet()))
                .filter(owner -> !finding.node().equals(Optional.of(owner)))
                .map(owner -> "its partner " + owner + " printed the result of their run")
                .orElse("");
    }

    /** The evidence by column; empty unless it is a row of the job's table. */
    static List<Map.Entry<String, String>> cells(JobResult job, Finding finding) {
        List<String> columns =
                Splitter.on(',').trimResults().splitToList(job.facts().getOrDefault(JobResult.COLUMNS, ""));
        List<String> words = Splitter.on(CharMatcher.whitespace())
                .omitEmptyStrings()
                .splitToList(finding.evidence().map(LogLine::text).orElse(""));
        return words.size() > 1
                        && words.size() == columns.size()
                        && Numbers.parse(words.get(0)).isPresent()
                ? Streams.zip(columns.stream(), words.stream(), Map::entry).toList()
                : List.of();
    }

    /** Evidence may come from a command whose output was not kept. */
    private String logOf(FindingGroup group, Finding finding) {
        Set<String> kept = logs.computeIfAbsent(group.cell(), unused -> logsOf(group.job()));
        return finding.evidence()
                .map(LogLine::file)
                .filter(kept::contains)
                .map(file -> ReportText.isSavedFile(group.job()) && file.startsWith("/")
                        ? href(Path.of(ReportText.plain(file)))
                        : href(file))
                .orElse("");
    }

    private static Set<String> logsOf(JobResult job) {
        Set<String> files = new HashSet<>(job.logs());
        job.location().ifPresent(location -> location.groups().forEach(tried -> files.addAll(tried.logs())));
        return files;
    }
}
