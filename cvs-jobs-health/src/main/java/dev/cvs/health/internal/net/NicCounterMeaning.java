package dev.cvs.health.internal.net;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.Pattern;

/** A row of {@code nic-counters.tsv}. An absent limit is never reached. */
record NicCounterMeaning(Pattern names, Optional<BigInteger> warnAt, Optional<BigInteger> failAt, String meaning) {
    private static final ImmutableList<NicCounterMeaning> ALL = ProbeScripts.table("nic-counters.tsv").stream()
            .map(row -> new NicCounterMeaning(
                    Pattern.compile(row.get(0)), limit(row.get(1)), limit(row.get(2)), row.get(3)))
            .collect(toImmutableList());

    /** An expression for grep that lets through every line with a counter that is known. */
    static final String FILTER = ALL.stream().map(row -> row.names().pattern()).collect(joining("|"));

    static Optional<NicCounterMeaning> of(String counter) {
        String name = Ascii.toLowerCase(counter.replaceAll("([a-z])([A-Z])", "$1_$2"));
        return ALL.stream().filter(row -> row.names().matcher(name).matches()).findFirst();
    }

    Optional<Finding> judge(BigInteger rise, String figures) {
        boolean fails = failAt.filter(least -> rise.compareTo(least) >= 0).isPresent();
        return warnAt.filter(least -> rise.compareTo(least) >= 0)
                .map(least -> Finding.of(fails ? Verdict.FAIL : Verdict.PASS, "counter", figures + ": " + meaning));
    }

    private static Optional<BigInteger> limit(String cell) {
        return cell.equals("-") ? Optional.empty() : Optional.of(new BigInteger(cell));
    }
}
