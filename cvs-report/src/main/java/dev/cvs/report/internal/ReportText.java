package dev.cvs.report.internal;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.cvs.internal.shared.Durations;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.log.LogLine;
import dev.cvs.result.JobResult;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** How the reports write numbers, names and text that came from a node. */
final class ReportText {
    private static final int HOST_LIST_CHARS = 120;

    private ReportText() {}

    /** Replaces what could steer a terminal, reorder the text around it, or make an XML parser give up. */
    static String plain(String text) {
        StringBuilder plain = new StringBuilder(text.length());
        int at = 0;
        while (at < text.length()) {
            int point = text.codePointAt(at);
            plain.appendCodePoint(isPlain(point) ? point : '\uFFFD');
            at += Character.charCount(point);
        }
        return plain.toString();
    }

    static String oneLine(String text) {
        return plain(CharMatcher.anyOf("\r\n\t").collapseFrom(text, ' '));
    }

    static String number(double value) {
        return Statistics.readable(value);
    }

    static String amount(double value, String unit) {
        return (number(value) + " " + unit).strip();
    }

    static String count(int count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : "s");
    }

    static String time(double seconds) {
        return seconds < 60
                ? number(Math.round(seconds * 10) / 10.0) + "s"
                : Durations.format(Duration.ofSeconds(Math.round(seconds)));
    }

    static String date(Instant instant) {
        return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm 'UTC'", Locale.ROOT)
                .format(instant.atOffset(ZoneOffset.UTC));
    }

    static String labels(Map<String, String> labels) {
        return labels.entrySet().stream()
                .map(label -> label.getKey() + "=" + Axis.tick(label.getKey(), label.getValue()))
                .collect(joining(", "));
    }

    /** A host list that fits a line or two. One that is cut says how long it is. */
    static String hosts(Collection<String> nodes) {
        String list = HostList.fold(nodes);
        return list.length() <= HOST_LIST_CHARS
                ? list
                : Ascii.truncate(list, HOST_LIST_CHARS, "…") + " (" + count(nodes.size(), "node") + ")";
    }

    /** A job that is a saved file goes by the file's name, without its folders. */
    static String title(JobResult job) {
        return isSavedFile(job) ? job.name().substring(job.name().lastIndexOf('/') + 1) : job.title();
    }

    static boolean isSavedFile(JobResult job) {
        return job.logs().equals(List.of(job.name()));
    }

    static String place(LogLine line) {
        return line.file() + ":" + line.line();
    }

    /** The parts that are not empty, with the separator between them. */
    static String joined(String separator, String... parts) {
        return Stream.of(parts).filter(part -> !part.isEmpty()).collect(joining(separator));
    }

    static <T> List<T> first(int most, List<T> items) {
        return items.subList(0, Math.min(most, items.size()));
    }

    static <T> List<T> after(int most, List<T> items) {
        return items.subList(Math.min(most, items.size()), items.size());
    }

    private static boolean isPlain(int point) {
        boolean reorders = (point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
        boolean notACharacter = (point >= 0xD800 && point <= 0xDFFF) || point == 0xFFFE || point == 0xFFFF;
        return point == '\n' || point == '\t' || !(Character.isISOControl(point) || reorders || notACharacter);
    }
}
