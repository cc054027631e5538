package dev.cvs.health.internal.gpu;

import com.google.common.collect.Lists;
import dev.cvs.health.internal.text.Field;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code nvidia-smi nvlink}, with {@code -s} or {@code -e}, into the fields that amd-smi has for its links. */
final class NvLinkText {
    private static final Pattern GPU = Pattern.compile("GPU (\\d+): (.*?)(?: \\(UUID.*)?");
    private static final Pattern STATE = Pattern.compile("Link \\d+: (?:([\\d.]+) GB/s|<?[Ii]nactive>?)");
    private static final Pattern COUNTER = Pattern.compile("Link \\d+: (.+): (\\d+)");
    private static final String ALL_DOWN = "all links are inActive";

    // FEC's counts are of errors that did no harm.
    private static final Pattern ERRORS = Pattern.compile("(?!FEC|Raw).* Errors|Link recovery successful events");
    private static final String FAILURES = "Link recovery failed events";

    private NvLinkText() {}

    static boolean isLink(String text) {
        return text.strip().matches("Link \\d+: .*") || text.contains(ALL_DOWN);
    }

    /** One description for each GPU. Other lines are passed over. */
    static List<Gpu> read(List<LogLine> lines) {
        List<Gpu> gpus = new ArrayList<>();
        int end = lines.size();
        for (int start = end - 1; start >= 0; start--) {
            Matcher heading = GPU.matcher(lines.get(start).text().strip());
            if (heading.matches()) {
                gpus.add(describe(heading, lines.subList(start, end)));
                end = start;
            }
        }
        return Lists.reverse(gpus);
    }

    /** Text has no end mark, so a last GPU with fewer lines than the one before was cut. */
    static List<Gpu> readSaved(List<LogLine> lines) {
        List<Gpu> gpus = read(lines);
        LogLine end = lines.get(lines.size() - 1);
        if (gpus.size() > 1 && !end.text().contains(ALL_DOWN)) {
            long last = gpus.get(gpus.size() - 1).root.line().line();
            if (end.line() - last < last - gpus.get(gpus.size() - 2).root.line().line() - 2) {
                throw new UnreadableOutputException("the last GPU lacks links, or the output is cut short", end);
            }
        }
        return gpus;
    }

    private static Gpu describe(Matcher heading, List<LogLine> lines) {
        LogLine first = lines.get(0);
        List<Field> fields = new ArrayList<>(List.of(Field.of("name", heading.group(2), first)));
        Gpu.Figure errors = new Gpu.Figure(0, first);
        Gpu.Figure failures = errors;
        for (LogLine line : lines) {
            Matcher state = STATE.matcher(line.text().strip());
            Matcher counter = COUNTER.matcher(line.text().strip());
            if (state.matches() && state.group(1) != null) {
                fields.add(Field.of(GpuInterconnect.STATUS, "U", line));
                fields.add(Field.of(GpuInterconnect.RATE, state.group(1), line));
            } else if (state.matches() || line.text().contains(ALL_DOWN)) {
                fields.add(Field.of(GpuInterconnect.STATUS, "D", line));
            } else if (counter.matches()) {
                Gpu.Figure count = new Gpu.Figure(Double.parseDouble(counter.group(2)), line);
                failures = counter.group(1).equals(FAILURES) ? failures.plus(count) : failures;
                errors = ERRORS.matcher(counter.group(1)).matches() ? errors.plus(count) : errors;
            }
        }
        if (fields.size() == 1) {
            fields.add(Field.of("link_failures", String.valueOf((long) failures.value()), failures.line()));
            fields.add(Field.of("link_errors", String.valueOf((long) errors.value()), errors.line()));
        }
        return new Gpu(heading.group(1), first, fields);
    }
}
