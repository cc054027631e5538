package dev.cvs.report.internal.shared;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.Numbers;
import dev.cvs.internal.shared.ConfigYaml;
import dev.cvs.internal.shared.LabelText;
import dev.cvs.internal.shared.Suggestions;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;

/**
 * Limits taken from a good run, to hold later runs to.
 *
 * <p>Each limit is the fleet's median, less a margin. The margin widens to three standard deviations where a dozen or more values scatter,
 * up to half the median. Both come from the better half of the nodes, so slow ones do not lower the bar.
 *
 * @param jobs the limits of each job that has any
 * @param notes what was left out, and which of the run's own values miss the limits; show them to the user
 */
public record Baseline(List<Job> jobs, List<String> notes) {
    /** The limits of one job. Those of a matrix carry their cell's labels. */
    public record Job(String name, String type, List<Threshold> thresholds) {
        public Job {
            thresholds = List.copyOf(thresholds);
        }
    }

    public Baseline {
        jobs = List.copyOf(jobs);
        notes = List.copyOf(notes);
    }

    /** The thresholds file. With several jobs it has a section for each, from which a suite's job takes its own. */
    public String toYaml() {
        return ConfigYaml.dump(
                jobs.size() == 1
                        ? Map.of("thresholds", ConfigYaml.plain(jobs.get(0).thresholds()))
                        : Map.of("jobs", ConfigYaml.plain(jobs)));
    }

    /** Three standard deviations of normal noise, in median absolute deviations. */
    private static final double THREE_SIGMA = 3 * 1.4826;

    private static final String NO_GOOD_RUN =
            ". That is no good run: leave the slow nodes out, or use --margin, --metric or --job";
    private static final int LUCKY_ONE_IN = 20;
    private static final int MIN_FOR_SCATTER = 12;
    private static final double MAX_MARGIN = 0.5;

    /** A limit is loosened by at most this share for the sake of a slow node. */
    private static final double FAR_BEHIND = 0.15;

    private static final MathContext DOWN = new MathContext(4, RoundingMode.FLOOR);

    /**
     * The limits for what passed in a run. A metric with no good direction gets none.
     *
     * @param wanted the metrics to limit; empty for all
     * @throws ConfigException if the run gives no limit, or none for one of the metrics
     */
    public static Baseline of(RunResult run, Percent margin, Set<String> wanted) {
        if (margin.value() >= 100) {
            throw new ConfigException("the margin must be below 100%");
        }
        Map<List<String>, List<Threshold>> byJob = new LinkedHashMap<>();
        List<String> notes = new ArrayList<>();
        for (JobResult job : run.jobs()) {
            List<Threshold> limits = job.metrics().stream()
                    .filter(metric -> metric.better() != Metric.Better.NEITHER
                            && (wanted.isEmpty() ? !metric.incidental() : wanted.contains(metric.name())))
                    .flatMap(metric -> limits(job, metric, margin, notes).stream())
                    .toList();
            if (job.verdict() != Verdict.PASS) {
                notes.add(job.title() + " did not pass"
                        + (limits.isEmpty() ? ", and gives no limits" : "; only its nodes that did were used"));
            }
            limits.forEach(limit -> byJob.computeIfAbsent(List.of(job.name(), job.type()), key -> new ArrayList<>())
                    .add(new Threshold.Builder()
                            .from(limit)
                            .putAllWhere(job.labels())
                            .build()));
        }
        Set<String> unlimited = new TreeSet<>(wanted);
        byJob.values().forEach(limits -> limits.forEach(limit -> unlimited.remove(limit.metric())));
        if (byJob.isEmpty() || !unlimited.isEmpty()) {
            throw new ConfigException(whyNoLimit(run, unlimited));
        }
        return new Baseline(
                byJob.entrySet().stream()
                        .map(job -> new Baseline.Job(
                                job.getKey().get(0), job.getKey().get(1), job.getValue()))
                        .toList(),
                notes);
    }

    private static String whyNoLimit(RunResult run, Set<String> unlimited) {
        Set<String> measured = run.jobs().stream()
                .flatMap(job -> job.measurements().stream())
                .map(Measurement::metric)
                .collect(toCollection(TreeSet::new));
        Optional<String> unknown =
                unlimited.stream().filter(metric -> !measured.contains(metric)).findFirst();
        if (unknown.isPresent() && !measured.isEmpty()) {
            return Suggestions.unknown("metric", unknown.get(), measured);
        }
        if (run.jobs().stream()
                .noneMatch(job -> job.verdict() == Verdict.PASS || job.nodes().containsValue(Verdict.PASS))) {
            return "nothing passed in this run; make a baseline from a run that passed";
        }
        return "nothing that passed in this run measured "
                + (unlimited.isEmpty() ? "a metric" : String.join(" or ", unlimited))
                + " for which higher or lower is known to be better; in a command job, give the metric the key 'better'";
    }

    private static List<Threshold> limits(JobResult job, Metric metric, Percent margin, List<String> notes) {
        double direction = metric.better() == Metric.Better.HIGHER ? 1 : -1;
        Comparator<Measurement> worstFirst = Comparator.comparingDouble(value -> direction * value.value());
        // A limit holds for every value, so each node or device votes with its worst.
        Map<Map<String, String>, Map<List<Object>, Measurement>> fleets = new LinkedHashMap<>();
        job.measurements().stream()
                .filter(value -> value.metric().equals(metric.name()) && Double.isFinite(value.value()))
                .filter(value -> value.node().map(job.nodes()::get).orElse(job.verdict()) == Verdict.PASS)
                .forEach(value -> fleets.computeIfAbsent(
                                Maps.filterKeys(value.labels(), label -> !label.equals(Measurement.DEVICE)),
                                labels -> new LinkedHashMap<>())
                        .merge(List.of(value.node(), value.labels()), value, BinaryOperator.minBy(worstFirst)));
        List<Threshold> limits = new ArrayList<>();
        List<String> loosened = new ArrayList<>();
        fleets.forEach((labels, votes) -> {
            double usual = floor(
                    votes.values().stream()
                            .map(vote -> direction * vote.value())
                            .toList(),
                    margin);
            if (showsSlowNodes(job, metric)) {
                refuseASlowMajority(
                        job, metric, votes.values().stream().sorted(worstFirst).toList(), margin);
            }
            Measurement worst = Collections.min(votes.values(), worstFirst);
            double floor = usual;
            if (direction * worst.value() < usual) {
                String lag = job.title() + ": " + LabelText.of(metric.name(), worst.labels()) + " is "
                        + Numbers.format(worst.value(), metric.unit())
                        + worst.node().map(node -> " on " + node).orElse("")
                        + ", where the others would give a limit of "
                        + Numbers.format(direction * usual, metric.unit());
                if (showsSlowNodes(job, metric)
                        && usual != 0
                        && usual - direction * worst.value() > FAR_BEHIND * Math.abs(usual)) {
                    throw new ConfigException(lag + NO_GOOD_RUN);
                }
                loosened.add(lag);
                floor = rounded(direction * worst.value() - margin.fraction() / 2 * Math.abs(worst.value()));
            }
            Threshold.Builder limit = Threshold.on(metric.name()).where(labels);
            if (direction < 0) {
                limits.add(limit.max(0 - floor).build());
            } else if (floor != 0) {
                // A rate of at least 0 would be a gate that cannot fail.
                limits.add(limit.min(floor).build());
            }
        });
        loosened.stream()
                .findFirst()
                .ifPresent(lag -> notes.add(lag + "; the limit was loosened to let it pass"
                        + (loosened.size() > 1 ? ", as were " + (loosened.size() - 1) + " more" : "")));
        return limits;
    }

    /** Its limit would let every slow node pass from now on. In a large fleet, the few best may be lucky. */
    private static void refuseASlowMajority(
            JobResult job, Metric metric, List<Measurement> worstFirst, Percent margin) {
        double median = worstFirst.get(worstFirst.size() / 2).value();
        Measurement best = worstFirst.get(worstFirst.size() - 1 - worstFirst.size() / LUCKY_ONE_IN);
        double lower = Math.min(median, best.value());
        if (lower > 0 && lower < (1 - margin.fraction() - FAR_BEHIND) * Math.max(median, best.value())) {
            throw new ConfigException(job.title() + ": " + LabelText.of(metric.name(), best.labels()) + " is "
                    + Numbers.format(best.value(), metric.unit())
                    + best.node().map(node -> " on " + node).orElse("")
                    + ", but the median is " + Numbers.format(median, metric.unit()) + NO_GOOD_RUN);
        }
    }

    /** Times have long tails, so where a job has rates, only those count as a sign of a slow node. */
    private static boolean showsSlowNodes(JobResult job, Metric metric) {
        return metric.better() == Metric.Better.HIGHER
                || job.metrics().stream().noneMatch(other -> other.better() == Metric.Better.HIGHER);
    }

    /** Of values of which more is better. */
    private static double floor(Collection<Double> values, Percent margin) {
        double first = floorOfAll(List.copyOf(values), margin);
        // Slow nodes move the median down a place or two, so it is taken again without them.
        return floorOfAll(values.stream().filter(value -> value >= first).toList(), margin);
    }

    private static double floorOfAll(List<Double> values, Percent margin) {
        List<Double> betterHalf =
                values.stream().sorted().skip(values.size() / 2).toList();
        double median = betterHalf.get(0);
        double scatter = values.size() < MIN_FOR_SCATTER
                ? 0
                : THREE_SIGMA * (betterHalf.get((betterHalf.size() - 1) / 2) - median);
        double allowance =
                Math.max(margin.fraction() * Math.abs(median), Math.min(scatter, MAX_MARGIN * Math.abs(median)));
        return rounded(median - allowance);
    }

    /** Twelve digits first, so that binary fractions do not turn 90 into 89.99. */
    private static double rounded(double floor) {
        return new BigDecimal(floor, new MathContext(12)).round(DOWN).doubleValue();
    }
}
