package dev.cvs.slurm.internal;

import dev.cvs.internal.shared.Gres;
import dev.cvs.internal.shared.HostList;
import dev.cvs.slurm.internal.shared.Allocation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What the job has of each node. A step must ask for that itself, or Slurm hands it the job's own request: after {@code
 * --gpus=64} a step on one node could not start, and after {@code --gpus-per-task=1} it would see one GPU.
 */
final class JobShares {
    private static final Pattern DETAIL = Pattern.compile(" Nodes=(\\S+) CPU_IDs=\\S+ Mem=\\S+ GRES=(\\S*)");

    /** Nodes with equal shares can be in one step. */
    record Share(int component, int gpus) {}

    private final Allocation allocation;
    private final boolean askedInTotal;
    private final Map<String, Integer> components = new HashMap<>();
    private final Map<String, Integer> gpus = new HashMap<>();

    /** Takes the lines of {@code scontrol --details show job}. */
    JobShares(Allocation allocation, List<String> details) {
        this.allocation = allocation;
        // Later releases write gres/gpu, and need no such care.
        askedInTotal = details.stream().anyMatch(line -> line.contains("TresPerJob=gres:gpu"));
        for (int index = 0; index < allocation.components().size(); index++) {
            for (String node : allocation.components().get(index)) {
                components.putIfAbsent(node, index);
            }
        }
        details.stream().flatMap(line -> DETAIL.matcher(line).results()).forEach(detail -> {
            int count = Gres.gpus(detail.group(2));
            HostList.expand(detail.group(1)).forEach(node -> gpus.putIfAbsent(node, count));
        });
    }

    /** Whether Slurm has said what the job has. */
    boolean known() {
        return !gpus.isEmpty();
    }

    Share of(String node) {
        return new Share(components.getOrDefault(node, 0), gpus.getOrDefault(node, 0));
    }

    /** The options of a step on these nodes of one component. It shares their processors, memory and GPUs with all other steps. */
    List<String> stepOptions(String name, List<String> nodes) {
        List<String> options = new ArrayList<>(List.of(
                "--jobid=" + allocation.jobId(),
                "--job-name=" + name,
                "--overlap",
                "--mem=0",
                "--cpu-bind=none",
                "--export=ALL",
                "--chdir=/"));
        if (allocation.components().size() > 1) {
            options.add("--het-group=" + of(nodes.get(0)).component());
        }
        int onEach = nodes.stream().mapToInt(node -> of(node).gpus()).min().orElse(0);
        if (onEach > 0) {
            // After --gpus=10, Slurm 22.05 refuses a step that asks for a node's eight in any other way.
            options.add((askedInTotal && nodes.size() == 1 ? "--gpus=" : "--gpus-per-node=") + onEach);
        }
        return options;
    }
}
