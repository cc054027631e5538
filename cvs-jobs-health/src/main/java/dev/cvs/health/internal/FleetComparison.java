package dev.cvs.health.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.BoundType;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Ordering;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultiset;
import dev.cvs.Numbers;
import dev.cvs.internal.shared.HostList;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Percent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Compares nodes with each other, and names the odd one out. */
final class FleetComparison {
    /** One node's value of something that should be the same everywhere. */
    record Sample(
            String check,
            String node,
            String value,
            @Nullable LogLine evidence) {}

    /** One node's value of something that should be nearly the same everywhere. */
    record Quantity(String check, Measurement measured, Percent tolerance, boolean moreIsBetter) {}

    /** One node's value of something that a fault can only lower. */
    record Ranked(String check, String value, Measurement standing, double rank) {}

    private final ListMultimap<String, Ranked> ranked = LinkedListMultimap.create();
    private final ListMultimap<String, Sample> samples = LinkedListMultimap.create();
    private final ListMultimap<String, Quantity> quantities = LinkedListMultimap.create();
    private final Map<String, SetMultimap<String, String>> nodesByFact = new TreeMap<>();

    void note(String name, String node, String value) {
        nodesByFact.computeIfAbsent(name, unused -> LinkedHashMultimap.create()).put(value, node);
    }

    void compare(String name, Sample sample) {
        samples.put(name, sample);
    }

    void compareWithBest(String name, Ranked value) {
        ranked.put(name, value);
    }

    void compareNear(String name, Quantity quantity) {
        quantities.put(name, quantity);
    }

    /** Each fact's value or, where the nodes differ, each value with its nodes. */
    Map<String, String> facts() {
        return ImmutableMap.copyOf(Maps.transformValues(
                nodesByFact,
                nodes -> nodes.keySet().stream()
                        .map(value -> nodes.keySet().size() == 1 || nodes.containsValue("")
                                ? value
                                : value + " (" + HostList.fold(nodes.get(value)) + ")")
                        .collect(joining("; "))));
    }

    Map<String, Collection<String>> nodesByValue(String fact) {
        return nodesByFact.getOrDefault(fact, ImmutableSetMultimap.of()).asMap();
    }

    List<Finding> oddOnesOut() {
        List<Finding> findings = new ArrayList<>();
        samples.asMap().forEach((name, own) -> findings.addAll(vote(name, own)));
        quantities
                .asMap()
                .forEach((name, own) -> findings.addAll(
                        own.iterator().next().moreIsBetter()
                                ? behindTheBest(name, levelled(own))
                                : vote(name, rounded(own))));
        ranked.asMap().forEach((name, own) -> findings.addAll(behindTheBest(name, own)));
        return findings;
    }

    /** What most nodes lack may be a switch's fault, or be meant. */
    private static List<Finding> behindTheBest(String name, Collection<Ranked> all) {
        Ranked best = Collections.max(all, Comparator.comparingDouble(Ranked::rank));
        TreeMultiset<Double> ranks =
                TreeMultiset.create(all.stream().map(Ranked::rank).toList());
        List<Finding> findings = new ArrayList<>();
        for (Ranked own : all) {
            int better = ranks.tailMultiset(own.rank(), BoundType.OPEN).size();
            if (better > 0) {
                String code = name.replaceFirst(" .*", "");
                String message = name + " is " + own.value() + ", but " + best.value() + " on "
                        + ranks.count(best.rank()) + " of " + all.size() + " nodes";
                Finding finding = 2 * better >= all.size()
                        ? Finding.fail(code, message)
                        : Finding.error(code, message + "; if that is meant, give the expected value");
                findings.add(finding.on(own.standing().node().orElseThrow())
                        .labelled(Map.of(Finding.CHECK, own.check()))
                        .labelled(own.standing().labels())
                        .shownBy(own.standing().evidence().orElse(null)));
            }
        }
        return findings;
    }

    /** Values that are close to a higher one count as that. */
    private static List<Ranked> levelled(Collection<Quantity> quantities) {
        NavigableSet<Double> levels = new TreeSet<>();
        for (Quantity quantity : Ordering.from(Comparator.comparingDouble(
                        (Quantity each) -> -each.measured().value()))
                .sortedCopy(quantities)) {
            double value = quantity.measured().value();
            if (levels.isEmpty()
                    || value < levels.first() * (1 - quantity.tolerance().fraction())) {
                levels.add(value);
            }
        }
        return quantities.stream()
                .map(quantity -> {
                    Measurement own = quantity.measured();
                    double level = requireNonNull(levels.ceiling(own.value()));
                    return new Ranked(quantity.check(), Numbers.format(own.value(), own.unit()), own, level);
                })
                .toList();
    }

    /** Values that are close to the median count as the median. */
    private static List<Sample> rounded(Collection<Quantity> quantities) {
        double median = quantities.stream()
                .mapToDouble(quantity -> quantity.measured().value())
                .sorted()
                .toArray()[quantities.size() / 2];
        List<Sample> rounded = new ArrayList<>();
        for (Quantity quantity : quantities) {
            Measurement measured = quantity.measured();
            boolean close = Math.abs(measured.value() - median)
                    <= median * quantity.tolerance().fraction();
            rounded.add(new Sample(
                    quantity.check(),
                    measured.node().orElseThrow(),
                    Numbers.format(close ? median : measured.value(), measured.unit()),
                    measured.evidence().orElse(null)));
        }
        return rounded;
    }

    /** Without a majority nobody can be blamed, and nobody cleared. */
    private static List<Finding> vote(String name, Collection<Sample> samples) {
        Multiset<String> votes = Multisets.copyHighestCountFirst(
                LinkedHashMultiset.create(samples.stream().map(Sample::value).toList()));
        String usual = votes.iterator().next();
        String code = name.replaceFirst(" .*", "");
        boolean majority = votes.count(usual) * 2 > samples.size();
        List<Finding> findings = new ArrayList<>();
        for (Sample sample : samples) {
            if (majority && sample.value().equals(usual)) {
                continue;
            }
            String own = name + " is " + sample.value();
            Finding finding = majority
                    ? Finding.fail(
                            code,
                            own + ", but " + usual + " on " + votes.count(usual) + " of " + samples.size() + " nodes")
                    : Finding.error(
                            code,
                            own + ", but " + Iterables.find(votes, other -> !other.equals(sample.value()))
                                    + " elsewhere, and neither has a majority; give the expected value");
            findings.add(finding.on(sample.node())
                    .labelled(Map.of(Finding.CHECK, sample.check()))
                    .shownBy(sample.evidence()));
        }
        return findings;
    }
}
