package dev.cvs.internal.locate;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Narrows a fault that only many nodes together show: all of them run, and every bad set runs again as two halves. */
final class HalvingSearch {
    private final List<Trial> trials;
    private final int groupSize;
    private final GroupBaseline baseline;
    private final List<List<String>> pending = new ArrayList<>();
    private final List<Fault> faults = new ArrayList<>();

    /** The trials are those of sets larger than a group. */
    HalvingSearch(List<String> nodes, List<Trial> trials, int groupSize, GroupBaseline baseline) {
        this.trials = trials;
        this.groupSize = groupSize;
        this.baseline = baseline;
        if (nodes.size() > groupSize) {
            trialOf(nodes).filter(whole -> !whole.passed()).ifPresent(this::narrow);
        }
    }

    /** The sets that have yet to run. They do not overlap. */
    List<List<String>> pending() {
        return pending;
    }

    /** The smallest sets that were seen to be bad. */
    List<Fault> faults() {
        return faults;
    }

    private void narrow(Trial bad) {
        List<String> nodes = bad.nodes();
        List<Trial> halves = nodes.size() / 2 <= groupSize
                ? List.of()
                : Lists.partition(nodes, (nodes.size() + 1) / 2).stream()
                        .flatMap(half -> trialOf(half).stream())
                        .toList();
        List<Trial> badHalves = halves.stream()
                .filter(half -> !half.passed()
                        || halves.stream().anyMatch(other -> other.passed() && baseline.isBehind(half, other)))
                .toList();
        badHalves.forEach(this::narrow);
        if (badHalves.isEmpty()) {
            faults.add(new Fault(Fault.Kind.FAULT_AT_SCALE, nodes, List.of(bad)));
        }
    }

    private Optional<Trial> trialOf(List<String> nodes) {
        Optional<Trial> trial =
                trials.stream().filter(done -> done.nodes().equals(nodes)).findAny();
        if (trial.isEmpty()) {
            pending.add(nodes);
        }
        return trial;
    }
}
