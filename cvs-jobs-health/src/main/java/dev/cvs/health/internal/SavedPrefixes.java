package dev.cvs.health.internal;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LinePrefix;
import dev.cvs.log.LogLine;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Removes what srun, mpirun, pdsh, clush or a log collector puts before each line of a saved file. */
final class SavedPrefixes {
    private static final ImmutableList<Pattern> SHAPES = Stream.of(
                    "\\[([\\w@,.-]+)]<std(?:out|err)>: ?",
                    "<std(?:out|err)>:() ?",
                    " *\\[([\\w./-]+)]:? ?",
                    "([\\w.-]+) +\\|(?: |$)",
                    "\\(([^()]*\\bpid=[^()]*)\\) ?",
                    " *([\\w.-]+):(?: |$)")
            .map(Pattern::compile)
            .collect(toImmutableList());
    private static final Pattern KERNELS_OWN = Pattern.compile("\\d+\\.\\d{6}|kernel|amdgpu|drm|NVRM|mce");
    private static final Pattern KERNELS_TIME =
            Pattern.compile("\\[[A-Z][a-z]{2} |[A-Z][a-z]{2} [ \\d]\\d [\\d:.]+ \\S+ kernel: ");
    private static final int MIN_LINES = 2;

    private SavedPrefixes() {}

    /** A prefix counts as one only if nearly every line has it. */
    static List<LogLine> strip(List<LogLine> lines) {
        List<LogLine> bare = withoutTimes(lines);
        for (Pattern shape : SHAPES) {
            bare = strip(bare, shape);
        }
        return bare;
    }

    /** In a syslog file, or after {@code dmesg -T}, the time belongs to the message. */
    private static List<LogLine> withoutTimes(List<LogLine> lines) {
        List<LogLine> bare = new ArrayList<>();
        int stamped = 0;
        for (LogLine line : lines) {
            String rest =
                    KERNELS_TIME.matcher(line.text()).lookingAt() ? line.text() : LinePrefix.stripTime(line.text());
            stamped += rest.length() < line.text().length() ? 1 : 0;
            bare.add(new LogLine(line.file(), line.line(), rest));
        }
        return isNearlyAll(stamped, lines) ? bare : lines;
    }

    private static boolean isNearlyAll(int count, List<LogLine> lines) {
        return count >= MIN_LINES && count * 10L >= lines.size() * 9L;
    }

    private static List<LogLine> strip(List<LogLine> lines, Pattern shape) {
        Multiset<String> sources = HashMultiset.create();
        List<LogLine> bare = new ArrayList<>();
        for (LogLine line : lines) {
            Matcher prefix = shape.matcher(line.text());
            boolean found =
                    prefix.lookingAt() && !KERNELS_OWN.matcher(prefix.group(1)).matches();
            if (found) {
                sources.add(prefix.group(1));
            }
            bare.add(found ? new LogLine(line.file(), line.line(), line.text().substring(prefix.end())) : line);
        }
        if (!isNearlyAll(sources.size(), lines)) {
            return lines;
        }
        if (sources.elementSet().size() == 1) {
            return bare;
        }
        // Several nodes' output in one file would be read as one node's. A tool's own keys rarely all hold a digit.
        if (sources.elementSet().stream().allMatch(source -> source.matches(".*\\d") && sources.count(source) > 1)) {
            throw new UnreadableOutputException(
                    "the file mixes the output of several nodes or ranks; save each on its own", lines.get(0));
        }
        return lines;
    }
}
