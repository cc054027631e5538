package dev.cvs.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code report.html} says, read without a browser. */
class PageTest {
    @TempDir
    static Path folder;

    private static RunResult failing;
    private static Document page;

    @BeforeAll
    static void run() throws IOException {
        failing = Acceptance.run(32, 8, true, folder);
        page = Jsoup.parse(folder.resolve("report.html"));
    }

    @Test
    void firstScreenNamesEachBadNodeWithItsCause() {
        assertThat(failing.warnings()).isEmpty();
        assertThat(page.select("h1").text()).isEqualTo("4 of 32 nodes failed");
        assertThat(page.select(".trouble").eachText())
                .satisfiesExactly(
                        row -> assertThat(row)
                                .contains("FAIL", "gpu0006", "rack r01", "pairs", "bad with every partner"),
                        row -> assertThat(row)
                                .contains("FAIL", "gpu0011", "burn-in", "tflops is 431.5 TFLOP/s", "device=gpu5"),
                        row -> assertThat(row).contains("FAIL", "gpu[0021-0022]", "uncorrectable memory error"),
                        row -> assertThat(row).contains("ERROR", "gpu0030", "unreachable"));
        assertThat(page.select("#untested li").eachText())
                .contains("burn-in did not test gpu[0021-0022,0030], which did not pass health.");
    }

    @Test
    void everyLinkLeadsSomewhere() {
        assertThat(page.select("a[href^=#]").eachAttr("href"))
                .isNotEmpty()
                .allSatisfy(href -> assertThat(page.select(href)).as(href).hasSize(1));
        assertThat(page.select(".evidence a.log").eachAttr("href"))
                .hasSize(4)
                .allSatisfy(href -> assertThat(folder.resolve(href)).isRegularFile());
    }

    @Test
    void gridGivesEachFaultARowAndFoldsTheRest() {
        assertThat(page.select(".grid tbody:contains(r02) tr").eachText())
                .containsExactly("r02 gpu0011 ✓ ✕ – – – – –", "gpu[0009-0010,0012-0016] ×7 ✓ ✓ ✓ ✓ ✓ ✓ ✓");
        assertThat(page.select(".tiles > *")).hasSize(32);
    }

    @Test
    void showsTheSearchTheBestCellAndTheRecord() {
        assertThat(page.select(".search tr:has(.fail) th").eachText())
                .hasSizeGreaterThan(1)
                .allMatch(group -> group.contains("0006"));
        assertThat(page.select(".job > p").text()).contains("Best: batch=2, with tokens_per_gpu 14,700 tokens/s");
        assertThat(page.select("#record").text()).contains("driver 6.12.12", "rccl 2.22.3", "name: burn-in");
    }

    @Test
    void isTheSameWhenRebuiltFromTheSavedResult() {
        assertThat(Runs.report("junit.xml", RunResult.read(folder))).isEqualTo(Runs.report("junit.xml", failing));
        assertThat(Runs.report("report.html", RunResult.read(folder))).isEqualTo(Runs.report("report.html", failing));
    }

    @Test
    void missesOfOneLimitFoldIntoAHostListAndKeepTheirEvidence() {
        Document folded = Runs.page(Runs.of(
                "n[1-4]",
                Runs.job(
                                "bench",
                                (nodes, outcome) -> nodes.forEach(node -> outcome.addMeasurements(Runs.SPEED
                                        .measured(nodes.indexOf(node) + 8)
                                        .on(node)
                                        .shownBy(new LogLine("gone.log", 1, "from " + node)))))
                        .addThresholds(Threshold.on("speed").min(11).build())));

        assertThat(folded.select(".finding .host").eachText()).containsExactly("n[1-3]");
        assertThat(folded.select(".finding header p").text())
                .isEqualTo("speed is 8 GB/s, below the limit of 11 GB/s; the 3 values are 8 to 10");
        assertThat(folded.select(folded.select(".grid tr:contains(n3) td a").attr("href") + " pre")
                        .text())
                .isEqualTo("from n3");
        assertThat(folded.select(".evidence a"))
                .as("links to a log that was not kept")
                .isEmpty();
    }

    @Test
    void findingsAboutValuesAreFoldedAndMarkedHoweverTheyAreWorded() {
        Document own = Runs.page(Runs.of(
                "n[1-2]",
                Runs.job(
                        "bench",
                        (nodes, outcome) -> nodes.forEach(node -> {
                            int errors = nodes.indexOf(node) + 3;
                            Measurement value = Runs.COUNT.measured(errors).on(node);
                            outcome.addMeasurements(
                                            value, Runs.COUNT.measured(0).on(node))
                                    .addFindings(Finding.fail("ecc", "saw " + errors + " errors in 30s")
                                            .about(value));
                        }))));

        assertThat(own.select(".finding header p").text()).isEqualTo("saw 4 errors in 30s; the 2 values are 3 to 4");
        assertThat(own.select(".figures .badge").text()).isEqualTo("✕ 2 failed");
    }

    @Test
    void aPassThatIsAboutNoNodeCountsItsJobs() {
        RunResult farm = Runs.of(
                "login",
                Runs.job("farm", (nodes, outcome) -> outcome.skipped(nodes).addMeasurements(Runs.COUNT.measured(0))));

        assertThat(Runs.page(farm).select("h1").text()).isEqualTo("1 job passed");
    }

    @Test
    void aFailureThatNamesNobodyBlamesNobody() {
        Document slow = Runs.page(Runs.of(
                "n[1-2]", Runs.job("bench", (nodes, outcome) -> outcome.addFindings(Finding.fail("hang", "it hung")))));

        assertThat(slow.select("h1").text()).isEqualTo("1 job failed, and no single node is shown to be at fault");
        assertThat(slow.select(".trouble").text()).contains("No node named", "it hung");
        assertThat(slow.select(".grid td.error a").eachAttr("href")).containsExactly("#finding-0", "#finding-0");
    }

    @Test
    void aPassSaysWhatItDoesNotCover() {
        RunResult run =
                Runs.of("n[1-3]", Runs.job("bench", (nodes, outcome) -> {}).addNodes("n1"));

        assertThat(Runs.page(run).select("h1").text()).isEqualTo("1 of 3 nodes passed");
        assertThat(Runs.page(run).select("#untested li").eachText())
                .containsExactly("No job tested n[2-3].", "bench passed ungated: no limit applied to performance.");
        assertThat(Runs.page(RunResult.builder()
                                .from(run)
                                .complete(false)
                                .verdict(Verdict.ERROR)
                                .build())
                        .select("h1")
                        .text())
                .isEqualTo("The run did not finish");
    }

    @Test
    void textFromNodesStaysText() {
        RunResult run = Runs.saying(Runs.HOSTILE);
        Document hostile = Runs.page(run);
        Document heatmap = Jsoup.parse(Comparison.of(run, run, new Percent(5)).toHtml());

        assertThat(tags(hostile)).isEqualTo(tags(Runs.page(Runs.saying("harmless"))));
        assertThat(heatmap.select("img")).isEmpty();
        assertThat(hostile.select(".evidence pre").text()).startsWith("=<img src=x onerror=alert(1)></script>");
        assertThat(hostile.select("a").eachAttr("href"))
                .isNotEmpty()
                .allMatch(href -> href.matches("(#|\\./)[-\\w./%]+"));
        assertThat(hostile.text() + heatmap.text()).doesNotContain("\u001b", "\u0000", "\u202e");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/etc/passwd", "//host/share", "../other/n1.log"})
    void linksOnlyIntoTheRunFolder(String log) {
        RunResult run = Runs.measuring();
        Document linked = Runs.page(RunResult.builder()
                .from(run)
                .jobs(List.of(
                        JobResult.builder().from(run.jobs().get(0)).addLogs(log).build()))
                .build());

        assertThat(linked.select(".log"))
                .singleElement()
                .extracting(Element::tagName, Element::text)
                .containsExactly("span", log);
    }

    @Test
    void aFloodOfFindingsStaysSmallAndEveryNodeKeepsItsEvidence() {
        String html = Runs.report(
                "report.html",
                Runs.of(
                        "n[1-1024]",
                        Runs.job(
                                "kernel",
                                (nodes, outcome) -> nodes.forEach(node -> IntStream.range(0, 20)
                                        .forEach(index -> outcome.addFindings(
                                                Finding.fail("xid", "fault " + index + " of " + node)
                                                        .on(node)
                                                        .shownBy(new LogLine("dmesg", index, "x".repeat(1000)))))))));
        Document flood = Jsoup.parse(html);

        assertThat(html.length()).isLessThan(5_000_000);
        assertThat(flood.selectFirst(flood.select(".tiles a").last().attr("href"))
                        .parent()
                        .text())
                .contains("fault 0 of n1024");
        assertThat(flood.select("#findings > p").text()).matches("result.json has [\\d,]+ more findings.");
    }

    private static List<String> tags(Document document) {
        return document.getAllElements().stream()
                .map(element -> element.tagName() + element.attributesSize())
                .toList();
    }
}
