package dev.cvs.internal.shared;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The way into a saved log: takes off what launchers and collectors put before its lines, and says whose each line is.
 *
 * <p>One line cannot show whether {@code word: } is a label or the program's own text, so the prefixes are learned from a
 * block of lines before those are passed on.
 */
public final class LogSources {
    private static final int BLOCK_LINES = 2000;
    private static final int BLOCK_CHARS = 4 << 20;

    /** Labelled output may begin late, so the end of each further block is looked at too. */
    private static final int LATER_SAMPLE = 32;

    private static final int MAX_LAYERS = 4;
    private static final int MAX_SOURCES = 20_000;
    private static final int TELLING_RUN = 8;

    /** Programs, drivers and devices start their own lines with these. */
    private static final Pattern NO_HOST = Pattern.compile(
            "\\[?(?:step|kernel|amdgpu|drm|mce|srun|sbatch|slurmstepd|ssh|bash|cvs|error|warning|info|debug|titan|\\D*[A-Z]\\D*"
                    + "|(?:mlx|eth|en[ops]|ibp?|br|docker|python|rank|default|[rt]x)\\d.*|[rt]x_.*|.*\\.(?:sh|py))]?");

    /** After {@code dmesg -T}, the time belongs to the message. */
    private static final Pattern KERNELS_TIME = Pattern.compile("\\[[A-Z][a-z]{2} ");

    /** One kind of prefix that the lines have. Where labels have numbers, a word without one is the program's own. */
    private record Layer(PrefixKind kind, boolean numbered) {
        Optional<PrefixKind.Match> in(String text) {
            return kind.at(text, 0).filter(prefix -> switch (kind) {
                case NAME -> !NO_HOST.matcher(prefix.label()).matches() && (!numbered || hasDigit(prefix.label()));
                case TIME -> !KERNELS_TIME.matcher(text).lookingAt();
                default -> true;
            });
        }
    }

    private record Labelled(String source, String text) {}

    private final GroupJudge judge;
    private final boolean together;
    private final List<Layer> layers = new ArrayList<>();
    private final List<LogLine> block = new ArrayList<>();
    private final Set<String> sources = new HashSet<>();
    private int blockChars;
    private boolean firstBlock = true;
    private long lastNumber;
    private String lastSource = "";

    /** @param together whether the judge reads one job, whose own timestamps and labels of processes it then keeps */
    public LogSources(GroupJudge judge, boolean together) {
        this.judge = judge;
        this.together = together;
    }

    /** The host that a source names, unless it is the number or the tag of a task. */
    public static Optional<String> hostIn(String source) {
        return Splitter.on(' ')
                .splitToStream(source)
                .filter(label -> label.matches("(?!\\d+$)\\w[\\w.-]*"))
                .findFirst();
    }

    /** The finding, naming the source's host, or else labelled with the source. */
    public static Finding from(String source, Finding finding) {
        return finding.node()
                .or(() -> hostIn(source))
                .map(finding::on)
                .orElseGet(() -> source.isEmpty() ? finding : finding.labelled(Map.of("source", source)));
    }

    public void accept(LogLine line) {
        block.add(line);
        blockChars += line.text().length();
        if (block.size() >= BLOCK_LINES || blockChars >= BLOCK_CHARS) {
            flush();
        }
    }

    /** Passes on the last lines, and gives the judge's outcome. */
    public Outcome finish() {
        flush();
        return sources.size() <= MAX_SOURCES
                ? judge.finish()
                : Outcome.builder()
                        .addFindings(
                                Finding.error("too-large", "the file has more than " + MAX_SOURCES + " hosts or tasks"))
                        .build();
    }

    private void flush() {
        learn(block.subList(firstBlock ? 0 : Math.max(0, block.size() - LATER_SAMPLE), block.size()));
        int depth = layers.size();
        while (together && depth > 0 && !namesHost(layers.get(depth - 1))) {
            depth--;
        }
        for (LogLine line : block) {
            Labelled bare = strip(line.text(), depth);
            // What follows a carriage return has no label of its own.
            lastSource = bare.source.isEmpty() && line.line() == lastNumber ? lastSource : bare.source;
            lastNumber = line.line();
            if (sources.size() <= MAX_SOURCES) {
                sources.add(lastSource);
                judge.accept(lastSource, new LogLine(line.file(), line.line(), bare.text));
            }
        }
        block.clear();
        blockChars = 0;
        firstBlock = false;
    }

    private static boolean namesHost(Layer layer) {
        return layer.kind == PrefixKind.NAME || layer.kind == PrefixKind.TASK || layer.kind == PrefixKind.SYSLOG;
    }

    private Labelled strip(String line, int depth) {
        String source = "";
        String text = line;
        for (Layer layer : layers.subList(0, depth)) {
            Optional<PrefixKind.Match> prefix = layer.in(text);
            if (prefix.isPresent()) {
                source = source.isEmpty()
                        ? prefix.get().label()
                        : (source + " " + prefix.get().label()).strip();
                if (layer.kind == PrefixKind.SYSLOG
                        && text.startsWith("kernel: ", prefix.get().end())) {
                    break;
                }
                text = text.substring(prefix.get().end());
            }
        }
        return new Labelled(source, text);
    }

    private void learn(List<LogLine> sample) {
        while (layers.size() < MAX_LAYERS) {
            List<String> texts = sample.stream()
                    .map(line -> strip(line.text(), layers.size()).text)
                    .filter(text -> !text.isBlank())
                    .toList();
            Optional<Layer> next = Stream.of(PrefixKind.values())
                    .flatMap(kind -> Stream.of(new Layer(kind, true), new Layer(kind, false))
                            .limit(kind == PrefixKind.NAME ? 2 : 1))
                    .filter(layer -> !(layer.kind == PrefixKind.SYSLOG && layers.contains(layer)) && fits(layer, texts))
                    .findFirst();
            if (next.isEmpty()) {
                return;
            }
            layers.add(next.get());
        }
    }

    private boolean fits(Layer layer, List<String> texts) {
        Multiset<String> labels = HashMultiset.create();
        int run = 0;
        int longestRun = 0;
        for (String text : texts) {
            Optional<PrefixKind.Match> prefix = layer.in(text);
            prefix.ifPresent(found -> labels.add(found.label()));
            run = prefix.isPresent() ? run + 1 : 0;
            longestRun = Math.max(longestRun, run);
        }
        int kinds = labels.elementSet().size();
        boolean most = labels.size() >= 2 && labels.size() * 2 >= texts.size();
        boolean nearlyAll = most && labels.size() * 10 >= texts.size() * 9;
        // Such as gpu01 and gpu02. A tool's own keys differ in more than a number.
        boolean alike = kinds > 1
                && labels.elementSet().stream()
                                .map(label -> label.replaceAll("\\d+", ""))
                                .distinct()
                                .count()
                        == 1;
        return switch (layer.kind) {
            case TASK -> kinds > 0;
            case SYSLOG -> most;
            case TIME, STREAM -> firstBlock ? nearlyAll : labels.size() == texts.size() && most && layers.isEmpty();
            case PROCESS -> nearlyAll && !together;
            case NAME ->
                layer.numbered
                        ? (most && (alike || labels.size() >= 2 * kinds)) || (alike && longestRun >= TELLING_RUN)
                        : nearlyAll && firstBlock && labels.size() >= 4 * kinds;
            case TAG -> false;
        };
    }

    private static boolean hasDigit(String label) {
        return CharMatcher.inRange('0', '9').matchesAnyOf(label);
    }
}
