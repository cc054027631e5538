package dev.cvs.burnin.internal.dcgm;

import static dev.cvs.burnin.internal.ToolReader.NOT_MEASURED;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds what DCGM left out. It skips a test on any GPU that does not suit it, and still reports success. */
final class DcgmCoverage {
    private final List<DcgmResult> results;
    private final Map<String, Collection<DcgmResult>> tests;
    private final Set<String> gpus;

    /** A GPU may be listed and yet have no result at all. */
    DcgmCoverage(List<DcgmResult> results, Set<String> listed) {
        this.results = results;
        tests = Multimaps.index(results, DcgmResult::test).asMap();
        gpus = Sets.union(gpus(results.stream()), listed).immutableCopy();
    }

    /** A run is held to this level, or to a higher one whose tests it lists. */
    List<Finding> unmetLevel(int level) {
        if (level >= 3 || results.stream().anyMatch(DcgmResult::stressesGpu)) {
            return require(DcgmResult::stressesGpu, "stress test");
        }
        return level == 2 || results.stream().anyMatch(DcgmResult::exercisesGpu)
                ? require(DcgmResult::exercisesGpu, "test beyond deployment")
                : List.of();
    }

    /** A test that no GPU ran is not for this model. One that only some ran leaves the others untested. */
    List<Finding> skips() {
        List<Finding> findings = new ArrayList<>();
        List<String> unexplained = new ArrayList<>();
        tests.forEach((name, test) -> {
            Set<String> ran = gpus(test.stream().filter(result -> !result.skipped()));
            List<DcgmResult> skipped = test.stream().filter(DcgmResult::skipped).toList();
            if (!ran.isEmpty() && test.iterator().next().exercisesGpu()) {
                Sets.difference(gpus, ran).forEach(gpu -> findings.add(leftOut(name, gpu, skipped)));
            } else if (!skipped.isEmpty() && reason(skipped.stream()).isEmpty()) {
                unexplained.add(name);
            } else if (!skipped.isEmpty()) {
                findings.add(skippedOnAll(name, skipped));
            }
        });
        if (!unexplained.isEmpty()) {
            findings.add(Finding.warning("skipped", "DCGM skipped " + String.join(", ", unexplained)));
        }
        return findings;
    }

    private static Finding leftOut(String test, String gpu, List<DcgmResult> skipped) {
        Optional<DcgmResult> own =
                skipped.stream().filter(result -> result.device().equals(gpu)).findFirst();
        return Finding.error(
                        NOT_MEASURED, "DCGM ran " + test + " on other GPUs and not on " + gpu + reason(own.stream()))
                .labelled(ImmutableMap.of("test", test, Measurement.DEVICE, gpu))
                .shownBy(own.map(DcgmResult::line).orElse(null));
    }

    private static Finding skippedOnAll(String test, List<DcgmResult> skipped) {
        Set<String> named = gpus(skipped.stream());
        String message = "DCGM skipped " + test + (named.isEmpty() ? "" : " on " + String.join(", ", named))
                + reason(skipped.stream());
        boolean aborted =
                skipped.stream().flatMap(result -> result.messages().stream()).anyMatch(DcgmMessage::isAbort);
        return (aborted ? Finding.error(NOT_MEASURED, message) : Finding.warning("skipped", message))
                .shownBy(skipped.get(0).line());
    }

    private static String reason(Stream<DcgmResult> skipped) {
        return skipped.map(result -> result.messages().isEmpty() ? result.info() : result.warning())
                .filter(text -> !text.isEmpty())
                .limit(1)
                .map(text -> ": " + text)
                .collect(joining());
    }

    private List<Finding> require(Predicate<DcgmResult> kind, String what) {
        List<DcgmResult> ran = tests.values().stream()
                .flatMap(test -> test.stream().filter(result -> !result.sumsUp(test)))
                .filter(result -> kind.test(result) && !result.skipped())
                .toList();
        if (ran.isEmpty()) {
            return List.of(Finding.error(NOT_MEASURED, "DCGM ran no " + what));
        }
        return ran.stream().anyMatch(result -> result.device().isEmpty())
                ? List.of()
                : Sets.difference(gpus, gpus(ran.stream())).stream()
                        .map(gpu -> Finding.error(NOT_MEASURED, "DCGM ran no " + what + " on this GPU")
                                .labelled(Map.of(Measurement.DEVICE, gpu)))
                        .toList();
    }

    private static Set<String> gpus(Stream<DcgmResult> results) {
        return results.map(DcgmResult::device)
                .filter(device -> device.startsWith("gpu"))
                .collect(toCollection(LinkedHashSet::new));
    }
}
