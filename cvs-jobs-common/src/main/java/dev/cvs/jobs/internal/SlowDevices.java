package dev.cvs.jobs.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.cvs.Numbers;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** Finds the devices whose rate is so far behind that of their twins that no threshold is needed to say so. */
public final class SlowDevices {
    /** The code of the findings. */
    public static final String CODE = "slow-device";

    /** Good devices of one model differ by a few percent, and by half where a slot has half the lanes. */
    public static final double MIN_SHARE = 0.4;

    private SlowDevices() {}

    /**
     * Compares each device's best value of these metrics with the best device that has the same other labels. A metric for
     * which the job has a lower limit is left to that.
     */
    public static List<Finding> among(List<Measurement> measurements, Set<String> metrics, List<Threshold> thresholds) {
        Set<String> limited = limited(thresholds);
        Map<List<Object>, Map<List<Object>, Measurement>> fleets = new LinkedHashMap<>();
        for (Measurement value : measurements) {
            Map<String, String> others = new HashMap<>(value.labels());
            String device = others.remove(Measurement.DEVICE);
            if (device != null
                    && metrics.contains(value.metric())
                    && !limited.contains(value.metric())
                    && Double.isFinite(value.value())) {
                fleets.computeIfAbsent(List.of(value.metric(), others), unused -> new LinkedHashMap<>())
                        .merge(
                                List.of(value.node(), device),
                                value,
                                BinaryOperator.maxBy(Comparator.comparingDouble(Measurement::value)));
            }
        }
        return fleets.values().stream().flatMap(fleet -> behind(fleet.values())).toList();
    }

    /** The metrics for which the user has said how low they may be. */
    public static Set<String> limited(List<Threshold> thresholds) {
        return thresholds.stream()
                .filter(gate -> gate.min().isPresent())
                .map(Threshold::metric)
                .collect(toSet());
    }

    /** A node whose devices are all behind may be of another model, which is likely if it is like most. */
    private static Stream<Finding> behind(Collection<Measurement> fleet) {
        Map<Optional<String>, Double> bestByNode =
                fleet.stream().collect(toMap(Measurement::node, Measurement::value, Math::max));
        double best = Collections.max(bestByNode.values());
        double least = best * MIN_SHARE;
        boolean mostAreGood =
                2 * bestByNode.values().stream().filter(rate -> rate >= least).count() >= bestByNode.size();
        return fleet.stream().filter(value -> value.value() < least).map(value -> {
            boolean behindTwins = value.value() < MIN_SHARE * requireNonNull(bestByNode.get(value.node()));
            boolean sure = mostAreGood || behindTwins;
            String message = value.metric() + " is " + Numbers.format(value.value(), value.unit())
                    + ", far behind the best device's " + Numbers.format(best)
                    + "; if that is meant, give a threshold with min";
            Finding slow = Finding.of(sure ? Verdict.FAIL : Verdict.ERROR, CODE, message)
                    .withValue(value.value(), least)
                    .about(value);
            return behindTwins ? slow : slow.againstPeers();
        });
    }
}
