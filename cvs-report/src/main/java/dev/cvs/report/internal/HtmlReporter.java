package dev.cvs.report.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cvs.result.Reporter;
import dev.cvs.result.RunResult;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.ServiceLoader;

/** {@code report.html}: one file that works offline. */
public final class HtmlReporter implements Reporter {
    record Page(Overview overview, VerdictGrid grid, FindingCards evidence, List<JobSection> sections) {
        boolean hasCharts() {
            return sections.stream()
                    .anyMatch(section -> !section.charts().isEmpty()
                            || section.cells().stream()
                                    .anyMatch(cell -> cell.search().isPresent()));
        }
    }

    /** For {@link ServiceLoader}. */
    public HtmlReporter() {}

    @Override
    public String fileName() {
        return "report.html";
    }

    @Override
    public void write(RunResult result, OutputStream out) throws IOException {
        List<FindingGroup> groups = FindingGroup.of(result);
        Overview overview = Overview.of(result, groups);
        FindingCards evidence = new FindingCards(groups);
        Page page = new Page(overview, VerdictGrid.of(overview, evidence), evidence, JobSection.of(result));
        out.write(HtmlPages.render("report.jte", page).getBytes(UTF_8));
    }
}
