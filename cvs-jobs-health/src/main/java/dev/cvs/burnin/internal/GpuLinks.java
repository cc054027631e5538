package dev.cvs.burnin.internal;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.SetMultimap;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Which of a node's GPUs a tool says are linked. Some machines do not link each GPU to all others, so a gap is a fault
 * only if another GPU has no gap, or if it cuts a GPU off.
 */
public final class GpuLinks {
    static final String PARTLY_LINKED = "partly-linked";

    private record Gap(String from, String to, LogLine line) {}

    private final Set<String> gpus = new HashSet<>();
    private final SetMultimap<String, String> links = HashMultimap.create();
    private final Map<List<String>, Gap> gaps = new LinkedHashMap<>();

    /** Notes what a line says of one direction of a link. */
    public void add(String from, String to, boolean linked, LogLine line) {
        if (from.equals(to)) {
            return;
        }
        gpus.addAll(List.of(from, to));
        if (linked) {
            links.put(from, to);
        } else {
            gaps.putIfAbsent(List.of(from, to), new Gap(from, to, line));
        }
    }

    /** The function gives the name by which findings know a GPU. */
    public List<Finding> findings(UnaryOperator<String> device) {
        boolean mesh = gpus.stream().anyMatch(gpu -> links.get(gpu).size() == gpus.size() - 1);
        List<Finding> faults = gaps.values().stream()
                .filter(gap -> mesh || (!links.isEmpty() && !links.containsKey(gap.from())))
                .map(gap -> Finding.fail(
                                "link-missing", device.apply(gap.from()) + " has no link to " + device.apply(gap.to()))
                        .labelled(ImmutableMap.of(
                                Measurement.DEVICE, device.apply(gap.from()), "peer", device.apply(gap.to())))
                        .shownBy(gap.line()))
                .toList();
        return faults.isEmpty() && !gaps.isEmpty()
                ? List.of(Finding.warning(
                        PARTLY_LINKED, "no GPU is linked to all others, so a lost link would not be noticed"))
                : faults;
    }
}
