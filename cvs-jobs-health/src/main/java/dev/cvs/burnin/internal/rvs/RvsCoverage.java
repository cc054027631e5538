package dev.cvs.burnin.internal.rvs;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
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
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Holds each action of a run of RVS to all the GPUs that RVS lists. */
final class RvsCoverage {
    /** What {@code rvs.sh} prints before it runs a file whose actions choose their GPUs. */
    private static final String PINNED = "cvs: this file chooses its GPUs";

    private static final String LINK_MODULE = "pbqt";
    private static final ImmutableSet<String> PER_GPU = ImmutableSet.of("gst", "iet", "babel", "pebb", "smqt");
    private static final String GPU = "(?:\\[GPU:: *+(?:\\d++ - *+)?)?(\\d++)(?: - [^]]++)?]?";
    private static final Pattern PEERS = Pattern.compile("p2p ++" + GPU + " ++" + GPU + " ++peers: *+(true|false)");

    private final Set<String> listed = new LinkedHashSet<>();
    private final GpuLinks links = new GpuLinks();
    private boolean pinned;
    private boolean soughtPeers;

    void list(String gpu) {
        listed.add(gpu);
    }

    void read(String message, LogLine line) {
        pinned |= message.equals(PINNED);
        Matcher peers = PEERS.matcher(message);
        if (peers.lookingAt()) {
            soughtPeers |= !peers.group(1).equals(peers.group(2));
            links.add(peers.group(1), peers.group(2), peers.group(3).equals("true"), line);
        }
    }

    /** The function gives the name by which findings know a GPU. */
    List<Finding> findings(Collection<RvsAction> actions, UnaryOperator<String> device) {
        List<Finding> findings = new ArrayList<>(links.findings(device));
        Map<String, Set<String>> tested = new LinkedHashMap<>();
        actions.stream()
                .filter(action -> PER_GPU.contains(action.module) || !action.gpus.isEmpty())
                .forEach(action -> tested.computeIfAbsent(
                                pinned ? "the module " + action.module : action.name, key -> new HashSet<>())
                        .addAll(action.gpus));
        tested.forEach((what, gpus) -> Sets.difference(listed, gpus)
                .forEach(gpu -> findings.add(
                        Finding.error("not-measured", "RVS lists this GPU, and " + what + " gave no result for it")
                                .labelled(Map.of(Measurement.DEVICE, device.apply(gpu))))));
        if (linksUnmeasured(actions)) {
            findings.add(Finding.error("not-measured", LINK_MODULE + " measured no link between the GPUs"));
        }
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
}
