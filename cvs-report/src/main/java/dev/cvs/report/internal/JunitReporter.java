package dev.cvs.report.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.cvs.Numbers;
import dev.cvs.report.internal.shared.ReportText;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Reporter;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.StringJoiner;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** {@code junit.xml}: a test suite for each job, with a test case for the job as a whole and one for each node. */
public final class JunitReporter implements Reporter {
    private static final int FINDINGS_PER_CASE = 20;

    private record Case(String name, Verdict verdict, double seconds, List<Finding> findings) {}

    private record TestSuite(
            String name, Instant started, double seconds, Map<String, String> properties, List<Case> cases) {}

    /** For {@link ServiceLoader}. */
    public JunitReporter() {}

    @Override
    public String fileName() {
        return "junit.xml";
    }

    @Override
    public void write(RunResult result, OutputStream out) throws IOException {
        List<TestSuite> suites = new ArrayList<>(Lists.transform(result.jobs(), JunitReporter::suite));
        unexplained(result).ifPresent(suites::add);
        StringWriter text = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
            xml.writeStartDocument("UTF-8", "1.0");
            start(xml, 0, "testsuites", result.name(), result.seconds());
            counts(xml, suites.stream().flatMap(suite -> suite.cases.stream()).toList());
            for (TestSuite suite : suites) {
                write(xml, result.name(), suite);
            }
            end(xml, 0);
            xml.close();
        } catch (XMLStreamException e) {
            throw new IOException(e);
        }
        out.write((text + "\n").getBytes(UTF_8));
    }

    private static TestSuite suite(JobResult job) {
        List<Finding> worstFirst = job.findings().stream()
                .sorted(Comparator.comparing(VerdictStyle::of))
                .toList();
        Map<Optional<String>, List<Finding>> byNode = Grouping.by(worstFirst, Finding::node);
        List<Finding> ofNobody = byNode.getOrDefault(Optional.empty(), List.of());
        List<Finding> doubt = ofNobody.stream().filter(Finding::blocks).limit(1).toList();
        List<Finding> needs = ofNobody.stream()
                .filter(finding -> finding.code().equals(Finding.NEEDS))
                .toList();
        List<Case> cases = new ArrayList<>(List.of(new Case("(job)", job.verdict(), job.seconds(), worstFirst)));
        job.nodes().forEach((node, verdict) -> {
            List<Finding> own = byNode.getOrDefault(Optional.of(node), List.of());
            boolean explained = verdict == Verdict.PASS || own.stream().anyMatch(Finding::blocks);
            List<Finding> shared = explained ? List.of() : verdict == Verdict.SKIPPED ? needs : doubt;
            cases.add(new Case(node, verdict, 0, ImmutableList.copyOf(Iterables.concat(shared, own))));
        });
        Map<String, String> properties = new LinkedHashMap<>(job.facts());
        properties.put("type", job.type());
        properties.put("gated", Boolean.toString(job.gated()));
        return new TestSuite(job.title(), job.started(), job.seconds(), properties, cases);
    }

    /** A run that was cut short or skipped everything has no failing job, and must not look green. */
    private static Optional<TestSuite> unexplained(RunResult run) {
        boolean explained = run.verdict() == Verdict.PASS
                || run.jobs().stream()
                        .anyMatch(job -> VerdictStyle.of(job.verdict()).blocks());
        if (run.complete() && explained) {
            return Optional.empty();
        }
        Finding why = run.complete()
                ? Finding.error("not-measured", "no job ran")
                : Finding.error("interrupted", "the run did not finish");
        return Optional.of(new TestSuite(
                "(run)", run.started(), 0, Map.of(), List.of(new Case("(run)", Verdict.ERROR, 0, List.of(why)))));
    }

    private static void write(XMLStreamWriter xml, String run, TestSuite suite) throws XMLStreamException {
        start(xml, 1, "testsuite", suite.name, suite.seconds);
        counts(xml, suite.cases);
        xml.writeAttribute("skipped", count(suite.cases, Verdict.SKIPPED));
        xml.writeAttribute(
                "timestamp",
                DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                        suite.started.truncatedTo(ChronoUnit.SECONDS).atOffset(ZoneOffset.UTC)));
        indent(xml, 2);
        xml.writeStartElement("properties");
        for (Map.Entry<String, String> property : suite.properties.entrySet()) {
            xml.writeEmptyElement("property");
            xml.writeAttribute("name", ReportText.oneLine(property.getKey()));
            xml.writeAttribute("value", ReportText.oneLine(property.getValue()));
        }
        xml.writeEndElement();
        // Jenkins takes all before the last dot as the package.
        String className = ReportText.oneLine(run + "." + suite.name.replace('.', '_'));
        for (Case test : suite.cases) {
            start(xml, 2, "testcase", test.name, test.seconds);
            xml.writeAttribute("classname", className);
            outcome(xml, test);
            xml.writeEndElement();
        }
        end(xml, 1);
    }

    private static void outcome(XMLStreamWriter xml, Case test) throws XMLStreamException {
        if (test.verdict == Verdict.PASS && test.findings.isEmpty()) {
            return;
        }
        xml.writeStartElement(
                switch (test.verdict) {
                    case FAIL -> "failure";
                    case ERROR -> "error";
                    case SKIPPED -> "skipped";
                    case PASS -> "system-out";
                });
        Optional<Finding> first = test.findings.stream().findFirst();
        if (test.verdict != Verdict.PASS) {
            xml.writeAttribute(
                    "message",
                    ReportText.oneLine(first.map(Finding::message).orElse(VerdictStyle.of(test.verdict).meaning)));
        }
        if (VerdictStyle.of(test.verdict).blocks()) {
            // GitLab's parser takes a type such as "file" or "date" as an order to convert the body.
            xml.writeAttribute(
                    "type", "cvs." + ReportText.oneLine(first.map(Finding::code).orElse("not-measured")));
        }
        // GitLab shows the body, not the message.
        xml.writeCharacters(ReportText.plain(body(test)));
        xml.writeEndElement();
    }

    private static String body(Case test) {
        StringJoiner body = new StringJoiner("\n").setEmptyValue(VerdictStyle.of(test.verdict).meaning);
        for (Finding finding : ReportText.first(FINDINGS_PER_CASE, test.findings)) {
            body.add(ReportText.joined(
                            " ", VerdictStyle.of(finding).name(), finding.node().orElse("")) + ": " + finding.message()
                    + ReportText.shown(finding.code(), finding.labels()));
            finding.evidence().ifPresent(line -> body.add("    " + ReportText.place(line) + ": " + line.text()));
        }
        if (test.findings.size() > FINDINGS_PER_CASE) {
            body.add("and " + (test.findings.size() - FINDINGS_PER_CASE) + " more");
        }
        return body.toString();
    }

    private static void counts(XMLStreamWriter xml, List<Case> cases) throws XMLStreamException {
        xml.writeAttribute("tests", Integer.toString(cases.size()));
        xml.writeAttribute("failures", count(cases, Verdict.FAIL));
        xml.writeAttribute("errors", count(cases, Verdict.ERROR));
    }

    private static String count(List<Case> cases, Verdict verdict) {
        return Long.toString(
                cases.stream().filter(test -> test.verdict == verdict).count());
    }

    private static void start(XMLStreamWriter xml, int depth, String element, String name, double seconds)
            throws XMLStreamException {
        indent(xml, depth);
        xml.writeStartElement(element);
        xml.writeAttribute("name", ReportText.oneLine(name));
        xml.writeAttribute("time", Numbers.format(seconds));
    }

    private static void end(XMLStreamWriter xml, int depth) throws XMLStreamException {
        indent(xml, depth);
        xml.writeEndElement();
    }

    private static void indent(XMLStreamWriter xml, int depth) throws XMLStreamException {
        xml.writeCharacters("\n" + "  ".repeat(depth));
    }
}
