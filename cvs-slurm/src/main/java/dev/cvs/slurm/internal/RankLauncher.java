package dev.cvs.slurm.internal;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import dev.cvs.Shell;
import dev.cvs.cluster.Ranks;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.HostList;
import dev.cvs.slurm.internal.shared.Allocation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** Writes the script that starts MPI ranks with srun. */
final class RankLauncher {

    private static final String SCRIPT = Bundled.script(RankLauncher.class, "ranks.sh");

    private RankLauncher() {}

    static String script(Allocation allocation, List<String> nodes, Ranks ranks) {
        List<String> options = new ArrayList<>(Srun.sharing(allocation, "cvs-ranks"));
        options.addAll(List.of(
                "--nodes=" + nodes.size(),
                "--ntasks=" + nodes.size() * ranks.perNode(),
                "--overcommit",
                "--kill-on-bad-exit=1",
                "--input=none"));
        Set<String> members = Set.copyOf(nodes);
        boolean inSlurmsOrder =
                allocation.nodes().stream().filter(members::contains).toList().equals(nodes);
        options.addAll(
                inSlurmsOrder
                        ? List.of(
                                "--nodelist=" + HostList.fold(nodes),
                                "--ntasks-per-node=" + ranks.perNode(),
                                "--distribution=block")
                        : List.of("--distribution=arbitrary"));
        String order = inSlurmsOrder
                ? ""
                : nodes.stream()
                        .map(node -> (node + "\n").repeat(ranks.perNode()))
                        .collect(joining());
        String mpiDir =
                ranks.mpiDir().map(dir -> Shell.path(Ranks.mpiHome(dir))).orElse("");
        return "options=(" + Shell.join(options) + ") order=" + Shell.quote(order) + " mpi_dir=" + mpiDir + "\n"
                + mpirunSettings(ranks) + SCRIPT;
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
        if (unused.isEmpty()) {
            return Shell.exports(variables) + "\n";
        }
        String warning = "srun starts the ranks, so these arguments for mpirun are not used: " + Shell.join(unused);
        LoggerFactory.getLogger(RankLauncher.class).warn("{}", warning);
        return Shell.exports(variables) + "echo " + Shell.quote("cvs: " + warning) + "\n";
    }
}
