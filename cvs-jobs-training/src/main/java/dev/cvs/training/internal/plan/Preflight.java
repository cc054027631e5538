package dev.cvs.training.internal.plan;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.cluster.ExecResult;
import dev.cvs.internal.shared.HostList;
import dev.cvs.jobs.internal.GpuCount;
import dev.cvs.jobs.internal.LaunchChecks;
import dev.cvs.jobs.internal.NcclTransport;
import dev.cvs.jobs.internal.NodeDiscovery;
import dev.cvs.result.Finding;
import dev.cvs.training.TrainingConfig;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Checks in one round trip that every node has the files, the programs and the GPUs, and finds its network interface. */
public final class Preflight {
    public static final String FILE_NAME = "check.sh";

    /** A shell word for the file in which the checks leave the name of the interface that leads to the other nodes. */
    static final String INTERFACE_FILE = "\"$CVS_WORK_DIR\"/interface";

    /** And one for the file in which they leave {@link NcclTransport#FUNCTIONS}. */
    static final String NCCL_FILE = "\"$CVS_WORK_DIR\"/nccl.sh";

    /** What the checks found. The number of GPUs is of no use if a finding blocks. */
    public record Result(List<Finding> findings, int gpusPerNode) {}

    private static final String MARK = "cvs-training ";

    private Preflight() {}

    public static StagedScript script(FrameworkRecipe recipe, Placement placement) {
        StagedScript script =
                new StagedScript().line(LaunchChecks.start(recipe.config().setup()) + "answers='' entry=''");
        script.line("cd " + StagedScript.path(recipe.root()) + " 2>/dev/null || refuse "
                + Shell.quote("the folder " + recipe.root() + " is missing; check root"));
        for (FrameworkRecipe.Need need : recipe.files()) {
            String complaint =
                    String.join(" or ", need.places()) + " is missing in " + recipe.root() + "; check " + need.key();
            script.line("found=0; for file in " + StagedScript.paths(need.places())
                            + "; do [ -f \"$file\" ] && break; ((++found)); done")
                    .line("[ -f \"$file\" ] || refuse " + Shell.quote(complaint))
                    .line("answers+=\"$found \" entry=${entry:-$file}");
        }
        Stream.concat(Stream.of(recipe.config().cacheDir()), recipe.config().logDir().stream())
                .forEach(folder -> script.line("mkdir -p " + StagedScript.path(folder) + " || refuse "
                        + Shell.quote("the folder " + folder + " cannot be made")));
        recipe.programs().forEach(program -> script.line("need_program " + program));
        recipe.prepare(script);
        if (placement.isDistributed()) {
            findInterface(
                    script,
                    placement.master(recipe.config()),
                    placement.nodes().get(1).peerAddress());
        }
        if (recipe.config().device() == TrainingConfig.Device.CPU) {
            return script.line("printf '\\n%s\\n' \"" + MARK + "${answers}0\"");
        }
        if (placement.isDistributed()) {
            script.write(NCCL_FILE, NcclTransport.FUNCTIONS).line("source " + NCCL_FILE + "; survey_rdma");
        }
        return script.line(NodeDiscovery.GPUS).line("printf '\\n%s\\n' \"" + MARK + "$answers$(count_gpus)\"");
    }

    public static Result read(List<ExecResult> results, FrameworkRecipe recipe) {
        List<Finding> findings = new ArrayList<>();
        Map<String, List<Integer>> answers = new LinkedHashMap<>();
        for (ExecResult result : results) {
            Optional<List<Integer>> answer = result.stdout()
                    .lines()
                    .filter(line -> result.succeeded()
                            && line.matches(
                                    MARK + "(\\d{1,6} ){" + recipe.files().size() + "}\\d{1,6}"))
                    .map(line -> Lists.transform(
                            Splitter.on(' ').splitToList(line.substring(MARK.length())), Integer::valueOf))
                    .findAny();
            if (answer.isPresent()) {
                answers.put(result.node(), answer.get());
            } else {
                findings.add(result.obstacle()
                        .orElse(Finding.error("missing-tool", "the checks gave no answer")
                                .on(result.node())));
            }
        }
        for (int index = 0; index < recipe.files().size(); index++) {
            int column = index;
            findings.addAll(
                    choices(recipe.files().get(index), Maps.transformValues(answers, answer -> answer.get(column))));
        }
        int given = recipe.config().gpusPerNode();
        if (recipe.config().device() == TrainingConfig.Device.CPU) {
            return new Result(findings, given);
        }
        GpuCount gpus = GpuCount.of(
                Maps.transformValues(answers, answer -> answer.get(answer.size() - 1)),
                given > 0 ? OptionalInt.of(given) : OptionalInt.empty(),
                "gpus_per_node");
        findings.addAll(gpus.findings());
        return new Result(findings, gpus.perNode());
    }

    /** On the head, its own name may lead to loopback, so there the way to the second node counts. */
    private static void findInterface(StagedScript script, String master, String second) {
        String complaint = "no network interface leads to " + master + " or " + second
                + "; check master_address and peer_address, or set NCCL_SOCKET_IFNAME and GLOO_SOCKET_IFNAME under env";
        script.line(NodeDiscovery.FIND_INTERFACE)
                .line("interface=$(interface_towards " + Shell.quote(master) + ")")
                .line("[ \"$interface\" != lo ] || interface=$(interface_towards " + Shell.quote(second) + ")")
                .line("[[ $interface || ($NCCL_SOCKET_IFNAME && $GLOO_SOCKET_IFNAME) ]] || refuse "
                        + Shell.quote(complaint))
                .line("echo \"$interface\" >" + INTERFACE_FILE + " || exit");
    }

    private static List<Finding> choices(FrameworkRecipe.Need need, Map<String, Integer> chosen) {
        Set<Integer> different = new TreeSet<>(chosen.values());
        if (different.size() > 1) {
            return List.of(Finding.error(
                    "nodes-differ",
                    "the nodes would run different files: "
                            + different.stream()
                                    .map(index -> need.places().get(index) + " on "
                                            + HostList.fold(Maps.filterValues(chosen, index::equals)
                                                    .keySet()))
                                    .collect(joining(", "))));
        }
        return different.stream()
                .filter(index -> index >= need.preferred())
                .map(index -> Finding.warning(
                        "fallback",
                        need.places().get(0) + " is missing, so "
                                + need.places().get(index) + " is used"))
                .toList();
    }
}
