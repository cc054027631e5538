package dev.cvs.burnin.internal.rvs;

import static dev.cvs.burnin.internal.ToolReader.NOT_MEASURED;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.cvs.Numbers;
import dev.cvs.burnin.internal.GpuLinks;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Holds each action of a run of RVS to all the GPUs that RVS lists, and those to each other. */
final class RvsCoverage {
    /** What {@code rvs.sh} prints before it runs a file whose actions choose their GPUs. */
    private static final String PINNED = "cvs: this file chooses its GPUs";

    /** What it prints for a module that it leaves out. */
    private static final String SKIPPED = "cvs: skipped: ";

    private static final double MIN_SHARE_OF_FASTEST = 0.5;
    private static final String LINK_MODULE = "pbqt";
    private static final ImmutableSet<String> PER_GPU =
            ImmutableSet.of("gst", "iet", "babel", "pebb", "smqt", "tst", "pulse");
    private static final String GPU = "(?:\\[GPU:: *+(?:\\d++ - *+)?)?(\\d++)(?: - [^]]++)?]?";
    private static final Pattern PEERS = Pattern.compile("p2p ++" + GPU + " ++" + GPU + " ++peers: *+(true|false)");

    private final Set<String> listed = new LinkedHashSet<>();
    private final Set<String> models = new HashSet<>();
    private final List<Finding> skips = new ArrayList<>();
    private final GpuLinks links = new GpuLinks();
    private boolean pinned;
    private boolean soughtPeers;

    void list(String gpu, String model) {
        listed.add(gpu);
        models.add(model);
    }

    boolean listsOneGpu() {
        return listed.size() == 1;
    }

    void read(String message, LogLine line) {
        pinned |= message.equals(PINNED);
        if (message.startsWith(SKIPPED) && skips.size() < PER_GPU.size()) {
            skips.add(Finding.warning("skipped", message.substring(SKIPPED.length()) + ", and was not run"));
        }
        Matcher peers = PEERS.matcher(message);
        if (peers.lookingAt()) {
            soughtPeers |= !peers.group(1).equals(peers.group(2));
            links.add(peers.group(1), peers.group(2), peers.group(3).equals("true"), line);
        }
    }

    /** The function gives the name by which findings know a GPU. */
    List<Finding> findings(Collection<RvsAction> actions, UnaryOperator<String> device) {
        List<Finding> findings = new ArrayList<>(links.findings(device));
        findings.addAll(skips);
        List<RvsAction> ran =
                actions.stream().filter(action -> !action.obstructed).toList();
        for (RvsAction action : ran) {
            unnamedGap(action).ifPresent(findings::add);
            findings.addAll(laggards(action, device));
        }
        Map<String, Set<String>> tested = new LinkedHashMap<>();
        ran.stream()
                .filter(action -> PER_GPU.contains(action.module) || !action.gpus.isEmpty())
                .forEach(action -> tested.computeIfAbsent(
                                pinned ? "the module " + action.module : action.name, key -> new HashSet<>())
                        .addAll(action.gpus));
        tested.forEach((what, gpus) -> Sets.difference(listed, gpus)
                .forEach(gpu -> findings.add(
                        Finding.error(NOT_MEASURED, "RVS lists this GPU, and " + what + " gave no result for it")
                                .labelled(Map.of(Measurement.DEVICE, device.apply(gpu))))));
        if (linksUnmeasured(actions)) {
            findings.add(Finding.error(NOT_MEASURED, LINK_MODULE + " measured no link between the GPUs"));
        }
        return findings;
    }

    /** At RVS's usual log level, a GPU that the mem module leaves out shows only in the number of runs. */
    private Optional<Finding> unnamedGap(RvsAction action) {
        int runs = action.memory.runs();
        boolean countable = action.module.equals("mem") && action.gpus.isEmpty() && !pinned && !listed.isEmpty();
        return countable && (runs == 0 || runs % listed.size() != 0)
                ? Optional.of(Finding.error(
                        NOT_MEASURED,
                        "RVS lists " + listed.size() + " GPUs, and " + action.name + " tested memory " + runs
                                + " times"))
                : Optional.empty();
    }

    /** Many of RVS's targets are 0, or made for far older GPUs. So GPUs of one model are also held to each other. */
    private List<Finding> laggards(RvsAction action, UnaryOperator<String> device) {
        Map<String, RvsAction.Reading> speeds = action.readings(RvsReader.GFLOPS);
        double best = speeds.values().stream()
                .mapToDouble(RvsAction.Reading::value)
                .max()
                .orElse(Double.NaN);
        List<Finding> findings = new ArrayList<>();
        speeds.forEach((gpu, speed) -> {
            RvsAction.Result result = action.results.get(gpu);
            if (result == null || !result.passed()) {
                return;
            }
            Map<String, String> labels = ImmutableMap.of("action", action.name, Measurement.DEVICE, device.apply(gpu));
            if (best <= 0) {
                findings.add(Finding.error(NOT_MEASURED, action.name + " measured no speed")
                        .labelled(labels)
                        .shownBy(speed.line()));
            } else if (speed.value() <= 0 || (models.size() == 1 && speed.value() < MIN_SHARE_OF_FASTEST * best)) {
                findings.add(Finding.fail(
                                "slow-gpu",
                                action.name + " reached " + Numbers.format(speed.value())
                                        + " GFLOP/s, and on the node's fastest GPU " + Numbers.format(best))
                        .withValue(speed.value(), MIN_SHARE_OF_FASTEST * best)
                        .labelled(labels)
                        .shownBy(speed.line()));
            }
        });
        return findings;
    }

    /** An action of pbqt may only ask who is whose peer, and the log does not say so. One of them has to move data. */
    private boolean linksUnmeasured(Collection<RvsAction> actions) {
        boolean due = soughtPeers
                || (listed.size() > 1 && actions.stream().anyMatch(action -> action.module.equals(LINK_MODULE)));
        return due
                && actions.stream()
                        .flatMap(action -> action.figures.keySet().stream())
                        .noneMatch(figure -> figure.metric().equals(RvsReader.P2P));
    }

    String models() {
        return String.join(", ", new TreeSet<>(models));
    }
}
