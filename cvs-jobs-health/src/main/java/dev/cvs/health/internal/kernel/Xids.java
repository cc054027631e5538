package dev.cvs.health.internal.kernel;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import dev.cvs.health.internal.ProbeScripts;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the numbers in the messages of NVIDIA's GPUs and switches mean. */
final class Xids {
    /** The words by which such a message is known. */
    static final ImmutableList<String> PHRASES = ImmutableList.of("NVRM: Xid", "SXid");

    private record Row(RangeSet<Integer> numbers, Pattern rest, List<String> cells) {}

    private static final Pattern MESSAGE = Pattern.compile("(NVRM: Xid|SXid) \\([^)]*\\): (\\d{1,6})(.*)");
    // The driver follows each SXid with lines of raw data under the same number.
    private static final Pattern DETAIL = Pattern.compile(", (Severity \\d|Data \\{)");
    private static final ImmutableList<Row> GPU = rows("xids.tsv", 1);
    private static final ImmutableList<Row> SWITCH = rows("sxids.tsv", 2);

    private Xids() {}

    static Optional<KernelEvent> match(String message) {
        Matcher parts = MESSAGE.matcher(message);
        if (!parts.find() || DETAIL.matcher(parts.group(3)).lookingAt()) {
            return Optional.empty();
        }
        boolean ofSwitch = parts.group(1).equals("SXid");
        int number = Integer.parseInt(parts.group(2));
        return (ofSwitch ? SWITCH : GPU)
                .stream()
                        .filter(row -> row.numbers().contains(number)
                                && row.rest().matcher(parts.group(3)).find())
                        .findFirst()
                        .map(row -> ofSwitch
                                ? KernelEvent.of(row.cells().get(1), "SXid " + number + ", ", row.cells())
                                : KernelEvent.of("xid-" + number, "Xid " + number + ", ", row.cells()));
    }

    private static ImmutableList<Row> rows(String table, int patternColumn) {
        return ProbeScripts.table(table).stream()
                .map(cells -> new Row(numbers(cells.get(0)), KernelEvent.pattern(cells.get(patternColumn)), cells))
                .collect(toImmutableList());
    }

    private static RangeSet<Integer> numbers(String list) {
        return Splitter.on(',')
                .splitToStream(list)
                .map(range -> Range.encloseAll(Splitter.on('-')
                        .splitToStream(range)
                        .map(Integer::valueOf)
                        .toList()))
                .collect(ImmutableRangeSet.toImmutableRangeSet());
    }
}
