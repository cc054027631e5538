package dev.cvs.slurm;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.cvs.Shell;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.HostList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Takes nodes out of service and puts them back, leaving alone whatever someone else has set. */
final class Drains {
    private static final int MAX_REASON_LENGTH = 1000;
    private static final Pattern DOWN = Pattern.compile("down|fail|inval");
    private static final Pattern OUT_OF_SERVICE = Pattern.compile("drain|" + DOWN);

    /** What Slurm shows for a node. */
    private record Standing(String state, String reason) {
        boolean ours() {
            return reason.startsWith(Slurm.DRAIN_MARK) && !DOWN.matcher(state).find();
        }

        // A state such as maint or reboot hides a drain, but the reason gives it away.
        boolean foreign() {
            return !ours()
                    && (!reason.isEmpty() || OUT_OF_SERVICE.matcher(state).find());
        }
    }

    private final LoginHost login;

    Drains(LoginHost login) {
        this.login = login;
    }

    List<NodeChange> preview(Map<String, String> reasons) {
        return decide(ImmutableMap.copyOf(Maps.transformValues(reasons, Drains::marked)));
    }

    List<NodeChange> drain(Map<String, String> reasons) {
        List<NodeChange> changes = preview(reasons);
        changes.stream()
                .filter(change -> change.kind() == NodeChange.Kind.CHANGED)
                .collect(groupingBy(NodeChange::reason, LinkedHashMap::new, mapping(NodeChange::node, toList())))
                .forEach((reason, nodes) -> update("drain", nodes, "State=DRAIN", "Reason=" + reason));
        return changes;
    }

    List<NodeChange> resume(Collection<String> nodes) {
        List<NodeChange> changes = decide(Maps.toMap(nodes, node -> ""));
        List<String> ours = changes.stream()
                .filter(change -> change.kind() == NodeChange.Kind.CHANGED)
                .map(NodeChange::node)
                .toList();
        if (!ours.isEmpty()) {
            update("resume", ours, "State=RESUME");
        }
        return changes;
    }

    /** What to do for each node, given the reason that it should show. */
    private List<NodeChange> decide(Map<String, String> wanted) {
        wanted.keySet().forEach(Node::named);
        Map<String, Standing> standings = wanted.isEmpty() ? Map.of() : look(wanted.keySet());
        List<NodeChange> changes = new ArrayList<>();
        wanted.forEach((node, reason) -> {
            Standing standing = requireNonNull(standings.get(node));
            if (standing.foreign()) {
                changes.add(new NodeChange(node, NodeChange.Kind.FOREIGN, standing.reason()));
            } else {
                boolean same = standing.reason().equals(reason);
                changes.add(new NodeChange(node, same ? NodeChange.Kind.UNCHANGED : NodeChange.Kind.CHANGED, reason));
            }
        });
        return changes;
    }

    DrainCensus census() {
        Map<String, Standing> all = look("cannot list the nodes", "");
        return new DrainCensus(
                all.size(),
                Maps.transformValues(Maps.filterValues(all, Standing::ours), Standing::reason),
                Maps.transformValues(Maps.filterValues(all, Standing::foreign), Standing::reason));
    }

    private Map<String, Standing> look(String what, String options) {
        Map<String, Standing> standings = new LinkedHashMap<>();
        login.run(what, "sinfo --noheader --Node --all --format='%N|%T|%E'" + options)
                .lines()
                .map(line -> Splitter.on('|').limit(3).trimResults().splitToList(line))
                .filter(fields -> fields.size() == 3)
                .forEach(fields -> standings.putIfAbsent(
                        fields.get(0), new Standing(fields.get(1), fields.get(2).equals("none") ? "" : fields.get(2))));
        return standings;
    }

    private Map<String, Standing> look(Set<String> nodes) {
        String what = "cannot look up " + HostList.fold(nodes);
        Map<String, Standing> standings = look(what, " --nodes=" + Shell.quote(HostList.fold(nodes)));
        Set<String> unknown = Sets.difference(nodes, standings.keySet());
        if (!unknown.isEmpty()) {
            throw new SlurmException(
                    SlurmException.Kind.REFUSED, what, "no partition has a node named " + HostList.fold(unknown));
        }
        return standings;
    }

    private void update(String verb, List<String> nodes, String... settings) {
        String hosts = HostList.fold(nodes);
        login.run(
                "cannot " + verb + " " + hosts,
                "scontrol update " + Shell.quote("NodeName=" + hosts) + " " + Shell.join(List.of(settings)));
    }

    /** One line, with no double quote: scontrol drops one at the end, and the reason would not read back the same. */
    private static String marked(String reason) {
        String line = CharMatcher.javaIsoControl()
                .or(CharMatcher.whitespace())
                .trimAndCollapseFrom(reason.replace('"', '\''), ' ');
        checkArgument(!line.isEmpty(), "a drain needs a reason");
        return Ascii.truncate(
                line.startsWith(Slurm.DRAIN_MARK) ? line : Slurm.DRAIN_MARK + line, MAX_REASON_LENGTH, "...");
    }
}
