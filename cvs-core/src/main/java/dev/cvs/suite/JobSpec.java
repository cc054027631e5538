package dev.cvs.suite;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.Shell;
import dev.cvs.cluster.Container;
import dev.cvs.internal.judge.ThresholdRules;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.LabelText;
import dev.cvs.internal.shared.Workload;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.job.Watcher;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.immutables.value.Value;

/** One job of a suite, or one cell of a matrix: what to run, where, for how long, and with which gates. */
@Value.Immutable
public interface JobSpec {
    /** What results and {@link #needs} call it. The cells of a matrix share a name and differ in their labels. */
    String name();

    /** The job type. Two jobs are equal whichever instance of it they have. */
    @Value.Auxiliary
    TrainingJobFactory<?> factory();

    /** An instance of its {@link TrainingJobFactory#configClass}. */
    Object config();

    /** What sets this cell apart from the others of its name. */
    Map<String, String> labels();

    /** The nodes to run on, as a host list with the head first. Without one, it runs on all. */
    @Value.Auxiliary
    Optional<String> hostList();

    /** The nodes of the {@link #hostList}, or none if the job has no such list. */
    @Value.Derived
    default List<String> nodes() {
        hostList()
                .ifPresent(list -> checkArgument(
                        !list.isBlank(),
                        "nodes is empty; leave it out to run on all, or use onNodes to skip the job then"));
        return hostList().map(HostList::expand).orElse(List.of());
    }

    /** Whether the job runs. It is asked just before, with the result that the run would have if it ended there. */
    Optional<Predicate<RunResult>> when();

    /** Narrows the job's nodes, and is asked like {@link #when}. If it names none of them, the job is skipped. */
    Optional<Function<RunResult, Collection<String>>> onNodes();

    /** Whether it has {@link #when} or {@link #onNodes}. */
    default boolean hasCondition() {
        return when().isPresent() || onNodes().isPresent();
    }

    /** Earlier jobs. This one runs on the nodes that passed every cell of them. */
    List<String> needs();

    /** The names of the {@link Watcher}s that must look at the hosts before and after. {@link Watcher#NONE} keeps others away. */
    List<String> watch();

    /** The longest that the job may take, from preparing to its end. */
    @Value.Default
    default Duration timeout() {
        return Duration.ofHours(1);
    }

    /** The longest that it may go on without new output or progress. */
    Optional<Duration> idleTimeout();

    /** Variables for every process of the job; see {@link Shell#exports}. */
    @Value.Redacted
    Map<String, String> env();

    /** The container in which it runs, in place of the cluster's. */
    Optional<Container> container();

    /** Whether it runs on the bare hosts although the cluster has a container. */
    @Value.Default
    default boolean onHost() {
        return false;
    }

    /** If present, the job runs on small groups of its nodes, and the timeouts and gates apply to each group. */
    Optional<Locate> locate();

    /** The gates. */
    List<Threshold> thresholds();

    /** Limits and checks that were asked for and that nothing applies. The job runs, and each makes it {@code ERROR}. */
    List<String> unchecked();

    /** The file and line where it was defined, for messages. */
    @Value.Auxiliary
    Optional<String> origin();

    /** The name of the job type. */
    @Value.Derived
    default String type() {
        return factory().type();
    }

    /** Every metric that it may measure. */
    default List<Metric> metrics() {
        return Workload.of(factory(), config()).metrics();
    }

    /** The name with the cell's labels, as in {@code sweep[size=8]}. */
    default String title() {
        return LabelText.of(name(), labels());
    }

    /** Refuses a job that could not be run or whose gates could never match. */
    @Value.Check
    default void check() {
        checkArgument(factory().configClass().isInstance(config()), "the configuration is not one of a %s job", type());
        checkArgument(!name().isBlank(), "a job's name cannot be blank");
        ConfigChecks.positive("timeout", timeout());
        idleTimeout().ifPresent(limit -> ConfigChecks.positive("idle_timeout", limit));
        checkArgument(!onHost() || container().isEmpty(), "a job cannot have a container and run on the host");
        checkArgument(Set.copyOf(nodes()).size() == nodes().size(), "nodes lists a node twice");
        for (String variable : env().keySet()) {
            Shell.checkVariableName(variable);
            checkArgument(
                    !variable.matches("CVS_(JOB_ID|PROCESS_ID|WORK_DIR|NODE|NODE_RANK|NODES|HEAD)"),
                    "env cannot set %s: CVS does",
                    variable);
        }
        locate().ifPresent(locate -> {
            List<String> problems = ThresholdRules.problems(
                    Threshold.on(locate.metric()).where(locate.where()).build(), metrics(), Set.of());
            checkArgument(problems.isEmpty(), "locate: %s", String.join("; ", problems));
            checkArgument(
                    metrics().stream()
                            .noneMatch(metric ->
                                    metric.name().equals(locate.metric()) && metric.better() == Metric.Better.NEITHER),
                    "locate: it is not known whether more or less of '%s' is better",
                    locate.metric());
        });
        for (Threshold threshold : thresholds()) {
            List<String> problems = ThresholdRules.problems(threshold, metrics(), Set.of());
            checkArgument(problems.isEmpty(), "%s", String.join("; ", problems));
        }
    }

    /** Starts a job of the given type. */
    static <C> Builder builder(String name, TrainingJobFactory<C> factory, C config) {
        return new Builder().name(name).factory(factory).config(config);
    }

    /** A builder that starts from this job. */
    default Builder toBuilder() {
        return new Builder().from(this);
    }

    /** Builds a {@link JobSpec}. */
    final class Builder extends ImmutableJobSpec.Builder {
        private Optional<List<String>> added = Optional.empty();
        private boolean replacing;

        /** Sets the nodes to run on, as names or host lists. An empty selection is refused, and never means all. */
        @CanIgnoreReturnValue
        public Builder nodes(Iterable<String> hostLists) {
            added = Optional.empty();
            replacing = true;
            return addAllNodes(hostLists);
        }

        /** Adds a name or a host list. */
        @CanIgnoreReturnValue
        public Builder addNodes(String hostList) {
            return addAllNodes(List.of(hostList));
        }

        /** Adds names or host lists. */
        @CanIgnoreReturnValue
        public Builder addNodes(String... hostLists) {
            return addAllNodes(List.of(hostLists));
        }

        /** Adds names or host lists. */
        @CanIgnoreReturnValue
        public Builder addAllNodes(Iterable<String> hostLists) {
            added = Optional.of(added.orElseGet(ArrayList::new));
            hostLists.forEach(added.get()::add);
            return this;
        }

        @Override
        public JobSpec build() {
            if (added.isPresent()) {
                List<String> before = replacing ? List.of() : super.build().nodes();
                hostList(String.join(",", Iterables.concat(before, added.get())));
                added = Optional.empty();
                replacing = false;
            }
            return super.build();
        }
    }
}
