package dev.cvs.health.internal.kernel;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.cvs.health.internal.ProbeScripts;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which kernel messages mean what, by {@code kernel-messages.tsv} and {@link Xids}. */
final class KernelRules {
    /** A message must have one of the phrases, which are plain text, and then match the pattern. */
    private record Rule(List<String> phrases, Pattern pattern, KernelEvent event) {}

    private static final ImmutableList<Rule> RULES = ProbeScripts.table("kernel-messages.tsv").stream()
            .map(row -> new Rule(
                    Splitter.on('|').splitToList(row.get(1)),
                    KernelEvent.pattern(row.get(2)),
                    KernelEvent.of(row.get(0), "", row)))
            .collect(toImmutableList());

    /** An expression for awk that lets through every message which a rule could match. */
    static final String FILTER = Stream.concat(
                    Xids.PHRASES.stream(), RULES.stream().flatMap(rule -> rule.phrases().stream()))
            .distinct()
            .map(phrase -> phrase.replaceAll("[*\\[]", "[$0]"))
            .collect(joining("|"));

    private KernelRules() {}

    /** The first rule that matches. Audit records quote other programs' words, and are no messages of a driver. */
    static Optional<KernelEvent> match(String message) {
        if (message.contains("audit: ")) {
            return Optional.empty();
        }
        if (message.contains("Xid (")) {
            return Xids.match(message);
        }
        for (Rule rule : RULES) {
            for (String phrase : rule.phrases()) {
                if (message.contains(phrase) && rule.pattern().matcher(message).find()) {
                    return Optional.of(rule.event());
                }
            }
        }
        return Optional.empty();
    }
}
