package dev.cvs.slurm.internal;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Splitter;
import dev.cvs.Shell;
import dev.cvs.cluster.Ranks;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.HostList;
import dev.cvs.slurm.internal.shared.Allocation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/** Writes the script that starts MPI ranks with srun. */
final class RankLauncher {

    private static final String SCRIPT = Bundled.script(RankLauncher.class, "ranks.sh");

    private RankLauncher() {}

    /** Slurm numbers the ranks of a heterogeneous job component by component, whatever the order of the nodes. */
    static String script(Allocation allocation, JobShares shares, List<String> nodes, Ranks ranks) {
        Map<Integer, List<String>> parts =
                nodes.stream().collect(groupingBy(node -> shares.of(node).component(), TreeMap::new, toList()));
        StringBuilder script = new StringBuilder();
        List<String> steps = new ArrayList<>();
        parts.forEach((component, members) -> {
            List<String> options = new ArrayList<>(shares.stepOptions("cvs-ranks", members));
            options.addAll(List.of(
                    "--ntasks=" + members.size() * ranks.perNode(),
                    "--overcommit",
                    "--kill-on-bad-exit=1",
                    "--input=none"));
            if (allocation.components().get(component).stream()
                    .filter(Set.copyOf(members)::contains)
                    .toList()
                    .equals(members)) {
                options.addAll(List.of(
                        "--nodes=" + members.size(),
                        "--nodelist=" + HostList.fold(members),
                        "--ntasks-per-node=" + ranks.perNode(),
                        "--distribution=block"));
                steps.add(Shell.join(options));
            } else {
                // Slurm fills nodes in its own order unless it has a line for each rank. From 23.11 on it refuses
                // --nodes then.
                String file = "\"$CVS_WORK_DIR\"/../ranks.$$." + component + ".hosts";
                String lines = members.stream()
                        .map(node -> (node + "\n").repeat(ranks.perNode()))
                        .collect(joining());
                script.append("printf %s " + Shell.quote(lines) + " >" + file + " || exit\n");
                steps.add(Shell.join(options) + " --distribution=arbitrary --nodelist=" + file);
            }
        });
        if (parts.size() > 1) {
            Map<String, Integer> places = new HashMap<>();
            nodes.forEach(node -> places.put(node, places.size()));
            String order = parts.values().stream()
                    .flatMap(List::stream)
                    .map(node -> String.valueOf(places.get(node)))
                    .collect(joining(" "));
            script.append("export CVS_NODE_ORDER=" + Shell.quote(order) + "\n");
        }
        String mpiDir =
                ranks.mpiDir().map(dir -> Shell.path(Ranks.mpiHome(dir))).orElse("");
        return script + "options=(" + String.join(" : ", steps) + ") mpi_dir=" + mpiDir + "\n" + mpirunSettings(ranks)
                + SCRIPT;
    }

    /** Open MPI reads its parameters from variables too. What else was meant for mpirun cannot be applied. */
    private static String mpirunSettings(Ranks ranks) {
        Map<String, String> variables = new LinkedHashMap<>();
        ranks.mca().forEach((key, value) -> variables.put("OMPI_MCA_" + key, value));
        List<String> unused = new ArrayList<>();
        Deque<String> words = new ArrayDeque<>(ranks.mpirunArgs());
        while (!words.isEmpty()) {
            String word = words.remove();
            if (word.matches("--?mca") && words.size() >= 2) {
                variables.put("OMPI_MCA_" + words.remove(), words.remove());
            } else if (word.equals("-x") && !words.isEmpty()) {
                List<String> setting = Splitter.on('=').limit(2).splitToList(words.remove());
                if (setting.size() == 2) {
                    variables.put(setting.get(0), setting.get(1));
                }
            } else {
                unused.add(word);
            }
        }
        // A container passes these on to the rank in it.
        variables.put("CVS_RANK_VARIABLES", String.join(" ", variables.keySet()));
        if (unused.isEmpty()) {
            return Shell.exports(variables) + "\n";
        }
        String warning = "srun starts the ranks, so these arguments for mpirun are not used: " + Shell.join(unused);
        LoggerFactory.getLogger(RankLauncher.class).warn("{}", warning);
        return Shell.exports(variables) + "echo " + Shell.quote("cvs: " + warning) + "\n";
    }
}
