package dev.cvs.internal.shared;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What launchers and log collectors put before a line. Each pattern leaves the line's own indentation. */
public enum PrefixKind {
    /** As journalctl prints a program's output. The kernel's lines are matched too, but nothing is taken from them. */
    SYSLOG(Times.SYSLOG + " ([\\w.-]++) (?:[\\w./@()-]++\\[\\d++]:(?: |$)|(?=kernel: ))"),
    TIME(Times.ANY + "(?::? |<std(?:out|err)>:|$)|\\[" + Times.ANY + "]:? ?"),
    STREAM("<std(?:out|err)>: ?"),
    /** The labels of mpirun and kubectl, which no program would print. */
    TASK("(\\[[\\w@,.-]++])<std(?:out|err)>: ?|(\\[pod/[\\w./-]++]) ?"),
    /** The labels of torchrun, Ray and vLLM, for the processes of one job. */
    PROCESS("(\\[(?:default|rank)\\d++]): ?|(\\([^()]*\\bpid=[^()]*+\\))(?!,) ?"),
    /** The labels of srun, pdsh, clush and Docker Compose. A program's own text may look the same. */
    NAME(
            "(?: *+(?=\\d++:))?([\\w.-]++)(?<!Error|Exception)(?::| ++\\|)(?: |$)|(\\[(?!\\d++\\.\\d++])[\\w,.-]++]):?(?: |$)"),
    /** The kernel's seconds since the boot, and any other tag in brackets. */
    TAG("\\[ *+\\d++\\.\\d++]:?|(\\[[^\\]{\"]++])(?!,)(?: ?:)?");

    /** A prefix is never longer, and a line may have megabytes. */
    private static final int MAX_LENGTH = 400;

    private static final class Times {
        static final String CLOCK = "\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d++)?+";
        static final String DATED = "\\d{4}[-/]\\d\\d[-/]\\d\\d[T _]" + CLOCK + "(?:Z| UTC| ?[-+]\\d\\d:?\\d\\d)?+";
        static final String NAMED = "(?:[A-Z][a-z]{2} ){1,2}+ ?\\d\\d? " + CLOCK + "(?:(?: [A-Z]{3,4})? 20\\d\\d\\b)?+";
        static final String SYSLOG = "(?:" + DATED + "|" + NAMED + ")";
        static final String ANY = "(?:" + DATED + "|" + NAMED + "|" + CLOCK + "|\\d{10}\\.\\d++)";
    }

    /**
     * One prefix in a line.
     *
     * @param label the host, task or process that it names, or nothing
     */
    public record Match(int end, String label) {}

    private final Pattern pattern;

    PrefixKind(String pattern) {
        this.pattern = Pattern.compile(pattern);
    }

    /** The prefix of this kind that starts there. */
    public Optional<Match> at(String line, int start) {
        Matcher prefix = pattern.matcher(line)
                .region(start, Math.min(line.length(), start + MAX_LENGTH))
                .useAnchoringBounds(false)
                .useTransparentBounds(true);
        if (!prefix.lookingAt()) {
            return Optional.empty();
        }
        String label = "";
        for (int group = prefix.groupCount(); group > 0; group--) {
            label = requireNonNullElse(prefix.group(group), label);
        }
        return Optional.of(new Match(prefix.end(), label));
    }
}
