package dev.cvs.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import dev.cvs.result.Series;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.print.PrintOptions;

/** The pages in a real browser. The runs and their screenshots stay under {@code target/browser}, to be looked at. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class BrowserTest {
    private static final Path PAGES = Path.of("target/browser").toAbsolutePath();

    private static Browser browser;

    @BeforeAll
    static void start() throws IOException {
        MoreFiles.deleteDirectoryContents(Files.createDirectories(PAGES), RecursiveDeleteOption.ALLOW_INSECURE);
        RunResult passing = Acceptance.run(32, 8, false, PAGES.resolve("passing"));
        RunResult failing = Acceptance.run(32, 8, true, PAGES.resolve("failing"));
        Acceptance.run(1024, 32, true, PAGES.resolve("large"));
        save("hostile", Runs.report("report.html", Runs.saying(Runs.HOSTILE)));
        save("kinds", Runs.report("report.html", kindsOfFault()));
        save("comparison", Comparison.of(passing, failing, new Percent(5)).toHtml());
        browser = new Browser();
    }

    /** Wrong values in a row of a table, a gradient that is not finite, failed requests at a single load, and a diagnosed node. */
    private static RunResult kindsOfFault() {
        LogLine row = new LogLine("log", 9, "  16777216  4194304  float  sum  -1  2049.4  8.19  15.35  4448");
        Series.Recorder gradient = new Series.Recorder("grad_norm", "", "step");
        gradient.add(1, 1.5);
        gradient.add(2, Double.POSITIVE_INFINITY);
        gradient.add(3, 1.2);
        Measurement late = Runs.DELAY.measured(1409).labelled(Map.of("concurrency", "64"));
        return Runs.of(
                "n[1-2]",
                Runs.job(
                        "table",
                        (nodes, outcome) -> outcome.putFacts(
                                        JobResult.COLUMNS, "size, count, type, redop, root, time, algbw, busbw, #wrong")
                                .addFindings(Finding.fail("wrong-values", "the data came back wrong")
                                        .shownBy(row))),
                Runs.job(
                        "training",
                        (nodes, outcome) -> outcome.addFindings(
                                        Finding.fail("not-finite", "grad_norm is inf at step 2"))
                                .addSeries(gradient.series().orElseThrow())),
                Runs.job(
                        "serving",
                        (nodes, outcome) -> outcome.addMeasurements(late)
                                .addFindings(Finding.fail("latency-limits", "delay is 1409 ms")
                                        .withValue(1409, 500)
                                        .about(late))),
                Runs.job(
                        "blame",
                        (nodes, outcome) -> outcome.addFindings(Finding.fail("gpu-fault", "a GPU fault")
                                .on("n2")
                                .labelled(Map.of("role", "culprit", "next", "Leave n2 out.")))));
    }

    @Test
    void eachKindOfFaultIsMarkedAndExplained() throws IOException {
        browser.open(page("kinds"), "light");

        assertThat(browser.find(".cells div:last-child").getText()).isEqualTo("#wrong\n4448");
        assertThat(browser.find(".job:has(#job-2) tr.missed").getText()).contains("delay", "500");
        assertThat(browser.find("#trouble").getText())
                .contains("Culprit: a GPU fault", "Leave n2 out.")
                .doesNotContain("role=", "4194304");
        browser.find(".job:has(#job-1) .values summary").click();
        assertThat(browser.find(".job:has(#job-1) .values .missed").getText()).contains("✕");
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"passing, light", "failing, dark", "large, light", "hostile, light", "kinds, light", "comparison, dark"
    })
    void drawsEveryChartWithNoErrorAndNoRequest(String name, String scheme) throws IOException {
        browser.open(page(name), scheme);
        browser.screenshot(PAGES.resolve(name + ".png"));

        assertThat(browser.blankCharts()).isEmpty();
        assertThat(browser.console()).isEmpty();
        assertThat(browser.requests()).containsExactly(page(name).toUri().toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"#trouble a.host[href*=finding]", ".tiles a[title^=gpu0006]", ".grid td.fail a"})
    void aClickLeadsFromAFailedNodeToItsEvidenceAndOnToTheLog(String node) throws IOException {
        browser.open(page("failing"), "light");
        browser.find(node).click();

        WebElement evidence = browser.find(":target pre");
        String line = evidence.getText();
        assertThat(line).contains("busbw 2");
        assertThat(browser.inView(evidence)).isTrue();
        browser.find(":target a.log").click();
        assertThat(browser.find("body > pre").getText()).contains(line);
    }

    @Test
    void aClickUnfoldsEvidenceThatWasFoldedAway() throws IOException {
        save(
                "folded",
                Runs.report(
                        "report.html",
                        Runs.of(
                                "n[1-9]",
                                Runs.job(
                                        "bench",
                                        (nodes, outcome) -> nodes.forEach(
                                                node -> outcome.addFindings(Finding.fail("bad", "it is bad")
                                                        .on(node)
                                                        .shownBy(new LogLine("log", 1, "proof of " + node))))))));
        browser.open(page("folded"), "light");
        browser.find(".grid tr:nth-child(9) td a").click();

        assertThat(browser.find("details[open] :target pre").getText()).isEqualTo("proof of n9");
    }

    @Test
    void theFirstScreenOfALargeRunHasTheVerdictTheCulpritsAndTheGaps() throws IOException {
        browser.open(page("large"), "light");

        assertThat(Files.size(page("large"))).isLessThan(10_000_000);
        assertThat(browser.find("h1").getText()).isEqualTo("4 of 1,024 nodes failed");
        assertThat(browser.find("#trouble").getText()).contains("gpu0319", "device=gpu5");
        assertThat(List.of("h1", "#trouble", "#untested"))
                .isNotEmpty()
                .allMatch(part -> browser.inView(browser.find(part)));
    }

    @Test
    void pointingAtAChartNamesThePoint() throws IOException {
        browser.open(page("hostile"), "light");
        browser.blankCharts();
        WebElement plot = browser.find(".chart[aria-label*=against] .u-over");
        new Actions(browser.driver)
                .scrollToElement(plot)
                .moveToElement(plot, plot.getSize().width * 48 / 100, -plot.getSize().height * 40 / 100)
                .perform();

        assertThat(browser.find(".tip:not([hidden])").getText())
                .contains("<img src=x")
                .contains(": 3 ");
    }

    @Test
    void followsTheSystemsThemeAndTheButtonAndPrints() throws IOException {
        browser.open(page("failing"), "dark");
        assertThat(browser.find("body").getCssValue("background-color")).isEqualTo("rgba(15, 18, 23, 1)");

        browser.driver.executeScript("""
                addEventListener('beforeprint', () => window.onPaper = [
                  document.documentElement.dataset.theme,
                  ...new Set([...document.querySelectorAll('.chart')].map(chart => chart.querySelector('.u-wrap')?.style.width))]);
                """);
        Files.write(
                PAGES.resolve("failing.pdf"),
                Base64.getDecoder()
                        .decode(browser.driver.print(new PrintOptions()).getContent()));
        assertThat(browser.driver.executeScript("return window.onPaper")).isEqualTo(List.of("light", "800px"));

        browser.find("#theme").click();
        assertThat(browser.find("body").getCssValue("background-color")).isEqualTo("rgba(244, 245, 247, 1)");
        assertThat(browser.console()).isEmpty();
    }

    private static Path page(String name) {
        return PAGES.resolve(name).resolve("report.html");
    }

    private static void save(String name, String html) throws IOException {
        Files.createDirectories(page(name).getParent());
        Files.writeString(page(name), html);
    }

    @Test
    void anyNodeCanBeLookedUpByNameOrByItsTile() throws IOException {
        browser.open(page("large"), "light");
        browser.find("#node-name").sendKeys("319\n");

        assertThat(browser.find("#node h3").getText()).isEqualTo("gpu0319");
        assertThat(browser.find("#node:has(table):has(a.log)").getDomProperty("textContent"))
                .contains("431.5 TFLOP/s ✕", "gpu0319.");
        browser.driver.executeScript("scrollTo(0, 0)");
        browser.find(".tiles [data-node=gpu0001]").click();
        await().untilAsserted(() -> assertThat(browser.find("#node").getText()).startsWith("gpu0001"));
        browser.screenshot(PAGES.resolve("node.png"));
    }

    @Test
    void aChartHasItsValuesAsATableWithTheFailureMarked() throws IOException {
        browser.open(page("failing"), "light");
        browser.find(".search .values summary").click();

        assertThat(browser.find(".search .values .missed").getText()).contains("0006", "✕", "GB/s");
        assertThat(browser.find(".search .values caption").getText()).startsWith("cut-off: ");
        browser.screenshot(PAGES.resolve("table.png"));
    }

    @Test
    void theChosenThemeOutlastsAReload() throws IOException {
        browser.open(page("failing"), "light");
        browser.find("#theme").click();
        browser.driver.navigate().refresh();

        assertThat(browser.find("html").getDomAttribute("data-theme")).isEqualTo("dark");
    }

    @ParameterizedTest
    @ValueSource(strings = {"failing", "kinds", "comparison"})
    void onAPhoneNoFailureIsOutOfSight(String name) throws IOException {
        browser.resize(390, 720);
        try {
            browser.open(page(name), "light");
            browser.screenshot(PAGES.resolve(name + "-phone.png"));

            assertThat(browser.driver.executeScript("return document.documentElement.scrollWidth"))
                    .isEqualTo(390L);
            assertThat((List<?>) browser.driver.executeScript("""
                    return [...document.querySelectorAll('.cells div, .groups tr, .missed .badge, .grid td.fail, .heat .plain + .regressed')]
                      .filter(part => part.getBoundingClientRect().right > innerWidth || part.offsetHeight > 200)
                      .map(part => part.textContent);
                    """)).isEmpty();
        } finally {
            browser.resize(1280, 800);
        }
    }
}
