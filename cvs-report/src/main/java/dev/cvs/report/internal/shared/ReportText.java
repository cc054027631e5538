package dev.cvs.report.internal.shared;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import dev.cvs.ByteSize;
import dev.cvs.internal.shared.Diagnoses;
import dev.cvs.internal.shared.Durations;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.Statistics;
import dev.cvs.log.LogLine;
import dev.cvs.result.BestCell;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Location;
import dev.cvs.result.Measurement;
import dev.cvs.result.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** How the reports and the command line write numbers, names and text that came from a node. */
public final class ReportText {
    private static final int HOST_LIST_CHARS = 120;
    private static final ImmutableSet<String> UNSHOWN =
            ImmutableSet.of(Diagnoses.NEXT, Diagnoses.ROLE, Finding.AGAINST);

    private ReportText() {}

    /** Replaces what could steer a terminal, reorder the text around it, or make an XML parser give up. */
    public static String plain(String text) {
        StringBuilder plain = new StringBuilder(text.length());
        int at = 0;
        while (at < text.length()) {
            int point = text.codePointAt(at);
            plain.appendCodePoint(isPlain(point) ? point : '\uFFFD');
            at += Character.charCount(point);
        }
        return plain.toString();
    }

    public static String oneLine(String text) {
        return plain(CharMatcher.anyOf("\r\n\t").collapseFrom(text, ' '));
    }

    public static String number(double value) {
        return Statistics.readable(value);
    }

    public static String amount(double value, String unit) {
        return Statistics.readable(value, unit);
    }

    public static String count(int count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : "s");
    }

    public static String time(double seconds) {
        return seconds < 60
                ? number(Math.round(seconds * 10) / 10.0) + "s"
                : Durations.format(Duration.ofSeconds(Math.round(seconds)));
    }

    public static String date(Instant instant) {
        return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm 'UTC'", Locale.ROOT)
                .format(instant.atOffset(ZoneOffset.UTC));
    }

    public static String labels(Map<String, String> labels) {
        return labels.entrySet().stream()
                .map(label -> label.getKey() + "=" + label(label.getKey(), label.getValue()))
                .collect(joining(", "));
    }

    /** A label's value as people write it: a size that is a whole number of KiB or more gets its unit. */
    public static String label(String label, String value) {
        return isSize(label)
                        && value.length() < 19
                        && !value.isEmpty()
                        && CharMatcher.inRange('0', '9').matchesAllOf(value)
                ? new ByteSize(Long.parseLong(value)).toString()
                : value;
    }

    public static boolean isSize(String label) {
        return label.equals("size") || label.equals("message_size") || label.endsWith("bytes");
    }

    /** Those of a finding's labels that tell a reader what it is about. The others are for programs, or have a place of their own. */
    public static String shown(String code, Map<String, String> labels) {
        String text = labels(Maps.filterKeys(labels, label -> !UNSHOWN.contains(label)));
        return text.isEmpty() || code.equals(Finding.NEEDS) ? "" : " (" + text + ")";
    }

    /** Such as {@code PASS (ungated)}. */
    public static String verdict(JobResult job) {
        return job.verdict() + (isUngated(job) ? " (ungated)" : "");
    }

    /** Whether it passed with no limit to meet. */
    public static boolean isUngated(JobResult job) {
        return job.verdict() == Verdict.PASS && !job.gated();
    }

    public static String tally(Location search) {
        int rounds =
                search.groups().stream().mapToInt(Location.Group::round).max().orElse(0);
        return count(search.groups().size(), "group") + " in " + count(rounds, "round");
    }

    public static String describe(BestCell best) {
        Measurement value = best.measurement();
        return labels(best.cell()) + ", with " + value.metric() + " " + amount(value.value(), value.unit())
                + (value.labels().isEmpty() ? "" : " at " + labels(value.labels()))
                + "; the next had " + amount(best.runnerUp(), value.unit()) + ".";
    }

    /** A host list that fits a line or two. One that is cut says how long it is. */
    public static String hosts(Collection<String> nodes) {
        String list = HostList.fold(nodes);
        return list.length() <= HOST_LIST_CHARS
                ? list
                : Ascii.truncate(list, HOST_LIST_CHARS, "…") + " (" + count(nodes.size(), "node") + ")";
    }

    /** A job that is a saved file goes by the file's name, without its folders. */
    public static String title(JobResult job) {
        return isSavedFile(job) ? job.name().substring(job.name().lastIndexOf('/') + 1) : job.title();
    }

    public static boolean isSavedFile(JobResult job) {
        return job.logs().equals(List.of(job.name()));
    }

    public static String place(LogLine line) {
        return line.file() + ":" + line.line();
    }

    /** The parts that are not empty, with the separator between them. */
    public static String joined(String separator, String... parts) {
        return Stream.of(parts).filter(part -> !part.isEmpty()).collect(joining(separator));
    }

    public static <T> List<T> first(int most, List<T> items) {
        return items.subList(0, Math.min(most, items.size()));
    }

    public static <T> List<T> after(int most, List<T> items) {
        return items.subList(Math.min(most, items.size()), items.size());
    }

    private static boolean isPlain(int point) {
        boolean reorders = (point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
        boolean notACharacter = (point >= 0xD800 && point <= 0xDFFF) || point == 0xFFFE || point == 0xFFFF;
        return point == '\n' || point == '\t' || !(Character.isISOControl(point) || reorders || notACharacter);
    }
}
