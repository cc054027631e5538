package dev.cvs.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.cvs.RunClock;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The part of {@link JobContract} in which the runner dies, and another picks the job up from its run folder. */
record ResumeTrials(
        Suite suite, Supplier<FakeOrchestrator> clusters, Function<FakeOrchestrator, RunClock> clocks, Path scratch) {
    private static final int MAX_POLL_MOMENTS = 8;

    /** How long there is no runner. The processes go on meanwhile. */
    private static final Duration AWAY = Duration.ofHours(1);

    /** How the engine says that a job's commands did not match its journal. */
    private static final String DIVERGED = "did not repeat the steps";

    /** Every resumed run must come out as the healthy one did. */
    void check(JobResult healthy) {
        FakeOrchestrator counted = clusters.get();
        List<String> moments = CrashingRunner.momentsOf(counted, runner -> run(runner, counted));
        for (int moment : chosen(moments)) {
            FakeOrchestrator cluster = clusters.get();
            CrashingRunner.dieAt(
                            moment, cluster, scratch, runner -> run(runner, cluster), scratch.resolve("run" + moment))
                    .ifPresent(folder ->
                            resume(cluster, folder, healthy, moments.get(moment) + ", call " + (moment / 2 + 1)));
        }
    }

    private void resume(FakeOrchestrator cluster, Path folder, JobResult healthy, String moment) {
        cluster.clock().advance(AWAY);
        JobResult resumed = cluster.runner()
                .withClock(clocks.apply(cluster))
                .withRunFolder(folder)
                .resume(suite)
                .jobs()
                .get(0);
        List<String> found = Lists.transform(resumed.findings(), Finding::message);
        String run = "the run that was resumed from " + moment + ", which found " + found;
        assertThat(found).as("%s", run).noneMatch(message -> message.contains(DIVERGED));
        assertThat(resumed.verdict()).as("%s", run).isEqualTo(Verdict.PASS);
        assertThat(resumed.nodes()).as("%s", run).isEqualTo(healthy.nodes());
        Multiset<List<Object>> once = measured(healthy);
        assertThat(measured(resumed).entrySet())
                .as("what was measured more often by %s", run)
                .allMatch(value -> value.getCount() <= Math.max(1, once.count(value.getElement())));
        assertThat(subjects(resumed))
                .as("the nodes and labels measured by %s", run)
                .isEqualTo(subjects(healthy));
        assertThat(cluster.running()).as("the processes left by %s", run).isEmpty();
    }

    private void run(SuiteRunner runner, FakeOrchestrator cluster) {
        runner.withClock(clocks.apply(cluster)).run(suite);
    }

    /** A long job has any number of polls, so only some are tried, spread over the run. */
    private static List<Integer> chosen(List<String> moments) {
        Map<Boolean, List<Integer>> ofPolls = IntStream.range(0, moments.size())
                .boxed()
                .collect(partitioningBy(moment -> moments.get(moment).endsWith(CrashingRunner.POLL)));
        List<Integer> polls = requireNonNull(ofPolls.get(true));
        // An odd stride meets both the moments before a poll and those after one.
        int stride = (polls.size() / MAX_POLL_MOMENTS) | 1;
        return Stream.concat(
                        requireNonNull(ofPolls.get(false)).stream(),
                        Lists.partition(polls, stride).stream().map(stretch -> stretch.get(0)))
                .sorted()
                .toList();
    }

    /** A job may measure real time, on which its values depend, and even whether some can be worked out. */
    private static Multiset<List<Object>> measured(JobResult job) {
        return HashMultiset.create(
                Lists.transform(job.measurements(), value -> List.of(value.metric(), value.node(), value.labels())));
    }

    private static Set<List<Object>> subjects(JobResult job) {
        return Set.copyOf(Lists.transform(job.measurements(), value -> List.of(value.node(), value.labels())));
    }
}
