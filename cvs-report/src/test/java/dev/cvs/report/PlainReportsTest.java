package dev.cvs.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The JUnit, Markdown and CSV reports, each read back by a parser of its format. */
class PlainReportsTest {
    private static final RunResult MIXED = Runs.of(
            "n[1-4]",
            Runs.job(
                            "disk.v2",
                            (nodes, outcome) -> outcome.addMeasurements(
                                            Runs.SPEED
                                                    .measured(0.123456789)
                                                    .on("n1")
                                                    .shownBy(new LogLine("n1.log", 7, "slow")),
                                            Runs.SPEED.measured(12).on("n2").labelled(Map.of("device", "a,\"b\"")),
                                            Runs.SPEED.measured(2e7).on("n4"))
                                    .addFindings(
                                            Finding.error("unreachable", "no route")
                                                    .on("n3"),
                                            Finding.warning("old", "old firmware")
                                                    .on("n4")))
                    .addThresholds(Threshold.on("speed").min(10).build()),
            Runs.job("later", (nodes, outcome) -> {}).addNeeds("disk.v2"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            concat(/*/@tests, ' ', /*/@failures, ' ', /*/@errors)                | 10 2 1
            concat(count(//testcase), ' ', count(//failure), ' ', count(//error)) | 10 2 1
            concat(//testsuite[2]/@skipped, ' ', count(//skipped))               | 2 2
            //testcase[@name='n1']/@classname                                    | suite.disk_v2
            //testcase[@name='n1']/failure/@message                              | speed is 0.123457 GB/s, below the limit of 10 GB/s
            contains(//testcase[@name='n1']/failure, 'n1.log:7: slow')           | true
            //testcase[@name='n3']/error/@type                                   | cvs.unreachable
            //testcase[@name='n4']/system-out                                    | WARNING n4: old firmware
            count(//testsuite[1]/testcase[@name='n2']/*)                         | 0
            """)
    void junitHasACaseForEachJobAndNode(String path, String expected) throws Exception {
        assertThat(xpath(MIXED, path)).isEqualTo(expected);
    }

    @Test
    void junitIsNeverGreenForARunThatDidNotPass() throws Exception {
        RunResult cut = RunResult.builder()
                .from(Runs.measuring())
                .complete(false)
                .verdict(Verdict.ERROR)
                .build();
        RunResult skipped = Runs.of("n1", Runs.job("bench", (nodes, outcome) -> outcome.skipped(nodes)));
        RunResult nobody = Runs.of(
                "n1", Runs.job("bench", (nodes, outcome) -> outcome.addFindings(Finding.fail("hang", "it hung"))));

        assertThat(xpath(cut, "//error/@message")).isEqualTo("the run did not finish");
        assertThat(xpath(skipped, "//error/@message")).isEqualTo("no job ran");
        assertThat(xpath(nobody, "concat(//failure/../@name, ' ', //error/../@name, ' ', //error/@message)"))
                .isEqualTo("(job) n1 it hung");
        assertThat(xpath(Runs.measuring(), "count(//error | //failure)")).isEqualTo("0");
    }

    @Test
    void junitDoesNotGiveAFailureAsTheReasonForASkip() throws Exception {
        RunResult run = Runs.of(
                "n[1-2]",
                Runs.job(
                        "first",
                        (nodes, outcome) ->
                                outcome.addFindings(Finding.fail("xid", "gone").on("n2"))),
                Runs.job("second", (nodes, outcome) -> outcome.addFindings(Finding.fail("hang", "it hung")))
                        .addNeeds("first"));

        assertThat(xpath(run, "//skipped/@message")).isEqualTo("n2 did not pass first");
    }

    @Test
    void junitIsWellFormedWhateverANodeSays() throws Exception {
        assertThat(xpath(Runs.saying("<a>]]>\u0000\u001b\uffff\ud800\ud83d\ude00"), "//failure/@message"))
                .isEqualTo("<a>]]>\ufffd\ufffd\ufffd\ufffd\ud83d\ude00");
    }

    @Test
    void csvHasExactValuesWithTheirLimitsAndLabels() throws IOException {
        assertThat(csv(MIXED))
                .extracting(row -> Stream.of("node", "value", "min", "status", "line", "label.device")
                        .map(row::get)
                        .collect(joining(" ")))
                .containsExactly("n1 0.123456789 10 failed 7 ", "n2 12 10 gated  a,\"b\"", "n4 20000000 10 gated  ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1"})
    void csvHoldsNoFormula(String text) throws IOException {
        Map<String, String> row = csv(Runs.saying(text)).get(0);

        assertThat(List.of(row.get("job"), row.get("node"), row.get("metric"), row.get("unit")))
                .isNotEmpty()
                .allMatch(cell -> cell.startsWith("'"));
        assertThat(row).containsEntry("value", "-1.5");
    }

    @Test
    void summaryNamesTheCulpritsAndTheGaps() {
        Document summary = markdown(MIXED);

        assertThat(summary.select("h1").text()).isEqualTo("FAIL: 1 of 4 nodes failed");
        assertThat(summary.select("body > ul > li").eachText())
                .containsExactly(
                        "FAIL n1 disk.v2: speed is 0.123457 GB/s, below the limit of 10 GB/s, see n1.log:7 Next: If most nodes miss it, check the limit. Otherwise mend the node, and retest it with --failed-in.",
                        "ERROR n3 disk.v2: no route Next: Check that it is up and that you can log in, and retest it with --failed-in.",
                        "later did not test n[1,3], which did not pass disk.v2.",
                        "later passed ungated: no limit applied to performance.",
                        "disk.v2 on n4: old firmware");
        assertThat(summary.select("tbody tr").eachText())
                .containsExactly("disk.v2 FAIL 2 of 4 1s", "later PASS (ungated) 2 of 4 1s");
    }

    @Test
    void summaryStaysShortWhenEverythingIsWrong() {
        RunResult run = Runs.of(
                "n[1-200]",
                Runs.job(
                        "bench",
                        (nodes, outcome) -> nodes.forEach(node -> outcome.addFindings(
                                Finding.fail("bad", node + " is bad").on(node)))));

        assertThat(Runs.report("summary.md", run))
                .contains("and 190 more", "\n    n[1-200]\n")
                .hasSizeLessThan(2500);
    }

    @Test
    void summaryTakesNoMarkupFromANode() {
        assertThat(markdown(Runs.saying(Runs.HOSTILE + "\n# heading")).getAllElements().stream()
                        .map(Element::tagName)
                        .filter(tag -> !tag.equals("code"))
                        .toList())
                .isEqualTo(markdown(Runs.saying("harmless")).getAllElements().stream()
                        .map(Element::tagName)
                        .filter(tag -> !tag.equals("code"))
                        .toList());
    }

    private static String xpath(RunResult run, String path) throws Exception {
        return XPathFactory.newDefaultInstance()
                .newXPath()
                .evaluate(
                        path,
                        DocumentBuilderFactory.newDefaultInstance()
                                .newDocumentBuilder()
                                .parse(new ByteArrayInputStream(
                                        Runs.report("junit.xml", run).getBytes(UTF_8))));
    }

    private static List<Map<String, String>> csv(RunResult run) throws IOException {
        return new CsvMapper()
                .readerForMapOf(String.class)
                .with(CsvSchema.emptySchema().withHeader())
                .<Map<String, String>>readValues(Runs.report("measurements.csv", run))
                .readAll();
    }

    private static Document markdown(RunResult run) {
        var tables = List.of(TablesExtension.create());
        return Jsoup.parse(HtmlRenderer.builder()
                .extensions(tables)
                .build()
                .render(Parser.builder().extensions(tables).build().parse(Runs.report("summary.md", run))));
    }
}
