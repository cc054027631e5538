package dev.cvs.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import dev.cvs.ConfigException;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.tree.ParseLimits;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.SourceLocation;
import dev.cvs.internal.tree.Tree;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A plain list of hosts, as {@code cvs vet}, {@code scontrol show hostnames} and MPI's host files have it. */
final class HostFile {
    private static final Pattern YAML_OR_JSON = Pattern.compile("^[-{\\[%/`\"']|:(?:\\s|\\h|$)");
    /** How many ranks a node gets is the job's business. */
    private static final Pattern SLOTS = Pattern.compile("\\h(?:max[-_])?slots=\\d++|(?<=^[^:]{1,253}):\\d{1,5}$");

    private static final Pattern PORT = Pattern.compile("[^:]++:(?:22|\\d{4,5})");
    private static final CharMatcher BLANKS = CharMatcher.whitespace();

    private HostFile() {}

    static boolean recognizes(String text) {
        return text.lines().anyMatch(line -> !content(line).isEmpty())
                && text.lines()
                        .noneMatch(line -> YAML_OR_JSON.matcher(content(line)).find());
    }

    /** The cluster file that says the same. A name may be repeated, as schedulers do for each slot. */
    static Tree.Mapping read(Path file, String text, Problems problems) {
        Map<String, Tree> hosts = new LinkedHashMap<>();
        ParseLimits limits = ParseLimits.ofFile();
        int number = 0;
        for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
            SourceLocation place = new SourceLocation(file.toString(), ++number);
            String line = content(lines.next());
            List<String> names = line.isEmpty()
                    ? List.of()
                    : problems.attempt(place, () -> names(line)).orElse(List.of());
            limits.spend(place, names.size(), 0);
            names.forEach(name -> hosts.putIfAbsent(name, new Tree.Scalar(place, name)));
            if (hosts.size() > HostList.MAX_HOSTS) {
                throw new ConfigException(place + ": more than " + HostList.MAX_HOSTS + " nodes");
            }
        }
        problems.throwIfAny();
        SourceLocation start = new SourceLocation(file.toString(), 1);
        return Tree.Mapping.empty(start).with("nodes", new Tree.Sequence(start, List.copyOf(hosts.values())));
    }

    private static List<String> names(String line) {
        checkArgument(
                !PORT.matcher(line).matches(),
                "the number after the colon looks like a port, which a host file cannot give; use a cluster file, or write slots=N");
        String list = BLANKS.trimFrom(SLOTS.matcher(line).replaceAll(""));
        // With several words, or a colon, it is more likely a slip in a cluster file than a host to connect to.
        checkArgument(
                BLANKS.matchesNoneOf(list)
                        && !list.contains("=")
                        && (!list.contains(":") || InetAddresses.isInetAddress(list)),
                "a host file has one name or host list a line, and a cluster file has lines like 'nodes: n[1-4]'");
        return HostList.expand(list);
    }

    private static String content(String line) {
        int comment = line.indexOf('#');
        return BLANKS.trimFrom(comment < 0 ? line : line.substring(0, comment));
    }
}
