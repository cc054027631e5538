package dev.cvs.training.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds silent data corruption among twins, each of which has computed the same steps before and after the training. Faults
 * do not give the same wrong bits twice, so a result that two devices share is no fault, even if most devices have others.
 */
final class Checksums {
    private static final String CORRUPTION = "silent-corruption";

    private Checksums() {}

    /** Takes each device's checksums. */
    static List<Finding> judge(Map<RankReports.Device, List<RunFacts.Stated<String>>> twins) {
        Map<RankReports.Device, Set<String>> results = ImmutableMap.copyOf(Maps.transformValues(
                twins, own -> own.stream().map(RunFacts.Stated::value).collect(toSet())));
        Multiset<String> holders = HashMultiset.create(Iterables.concat(results.values()));
        Set<String> shared = Sets.filter(holders.elementSet(), sum -> holders.count(sum) > 1).stream()
                .collect(toSet());
        boolean anyRepeatable = twins.entrySet().stream()
                .anyMatch(own -> own.getValue().size() > 1
                        && requireNonNull(results.get(own.getKey())).size() == 1);
        int most = holders.entrySet().stream()
                .mapToInt(Multiset.Entry::getCount)
                .max()
                .orElse(0);
        boolean tie = shared.stream().filter(sum -> holders.count(sum) == most).count() > 1;
        List<Finding> findings = new ArrayList<>();
        twins.forEach((device, own) -> {
            boolean wavers = requireNonNull(results.get(device)).size() > 1;
            RunFacts.Stated<String> rarest =
                    Collections.min(own, Comparator.comparingInt(sum -> holders.count(sum.value())));
            int alike = holders.count(rarest.value());
            Optional<Finding> finding;
            if (alike == 1 && (!shared.isEmpty() || (wavers && anyRepeatable))) {
                finding = Optional.of(
                        Finding.fail(CORRUPTION, "the seeded steps gave another result here than on its twins"));
            } else if (alike == 1) {
                finding = Optional.of(undecided(twins.size(), wavers));
            } else {
                finding = Optional.of(Finding.error(
                                "nodes-differ",
                                "the seeded steps gave one result on " + alike
                                        + " devices and another on others of their"
                                        + " model; compare the nodes' drivers, libraries and settings"))
                        .filter(unused -> wavers || tie || alike < most);
            }
            finding.ifPresent(found -> findings.add(device.named(found).shownBy(rarest.line())));
        });
        return findings;
    }

    private static Finding undecided(int twins, boolean wavers) {
        if (wavers) {
            return Finding.error(
                    CORRUPTION, "the seeded steps gave two results here, and no twin shows that they can be repeated");
        }
        return twins == 1
                ? Finding.warning("no-twin", "no other device is like this one, so it was compared only with itself")
                : Finding.error(
                        CORRUPTION, "no two twins got the same result from the seeded steps; add a good node to tell");
    }
}
