package dev.cvs.health.internal.gpu;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.cvs.health.internal.text.Field;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Saved output of a tool in a loop, which describes each GPU many times. Any of those may show the fault. */
final class RepeatedGpuOutput {
    private RepeatedGpuOutput() {}

    /** Whether the descriptions repeat, as against adding to each other as those of different commands do. */
    static boolean isLoop(List<Gpu> samples, List<Gpu> gpus) {
        long kinds = samples.stream()
                .map(gpu -> List.of(gpu.index, Lists.transform(gpu.root.children(), Field::key)))
                .distinct()
                .count();
        return kinds < samples.size()
                || Stream.<Function<Gpu, Optional<Gpu.Figure>>>of(
                                Gpu::temperature, Gpu::uncorrectedErrors, Gpu::pcieWidth)
                        .anyMatch(figure -> samples.stream()
                                        .flatMap(figure.andThen(Optional::stream))
                                        .count()
                                > gpus.size());
    }

    /**
     * Says if some reports lack a GPU. Only one may be a loop that was stopped halfway, which is no more than a warning
     * unless the number of GPUs matters.
     */
    static Optional<Finding> gap(List<Gpu> samples, boolean counted) {
        Multiset<String> seen = LinkedHashMultiset.create(Lists.transform(samples, gpu -> gpu.index));
        IntSummaryStatistics times =
                seen.entrySet().stream().mapToInt(Multiset.Entry::getCount).summaryStatistics();
        int missing = times.getMax() - times.getMin();
        return missing == 0
                ? Optional.empty()
                : Optional.of(Finding.of(
                        counted || missing > 1 ? Verdict.ERROR : Verdict.PASS,
                        "incomplete",
                        "a GPU is missing from " + missing + " of " + times.getMax()
                                + " reports: it has vanished, or the output is cut short"));
    }
}
