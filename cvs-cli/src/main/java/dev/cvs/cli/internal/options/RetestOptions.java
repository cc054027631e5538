package dev.cvs.cli.internal.options;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.internal.shared.HostList;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.SuiteRunner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The options that narrow a run to some nodes. */
public final class RetestOptions {

    private static final String PEERS = "peers from";

    @Option(names = "--nodes", paramLabel = "LIST", description = "Test only these nodes of the cluster.")
    Optional<String> nodes = Optional.empty();

    @Option(
            names = "--failed-in",
            paramLabel = "RUN",
            description =
                    "Test again the nodes that did not pass in this run folder, and compare them with those that did. With --nodes, test those instead.")
    Optional<Path> failedIn = Optional.empty();

    // Picocli sets the options after construction.
    private final Supplier<Optional<RunResult>> earlier = Suppliers.memoize(() -> failedIn.map(RunResult::read));

    /** Whether either was given. */
    public boolean narrows() {
        return nodes.isPresent() || failedIn.isPresent();
    }

    /** Narrows the runner, and gives it these facts along with those that let it be resumed. */
    public SuiteRunner applyTo(SuiteRunner runner, Map<String, String> facts) {
        if (!narrows()) {
            return runner.withFacts(facts);
        }
        List<String> subjects = nodes.map(RetestOptions::expand).orElseGet(this::failed);
        Map<String, String> all = new LinkedHashMap<>(facts);

        // A retest has no good nodes of its own, so one that follows it goes back to the same run.
        Optional<Path> peers = earlier.get().flatMap(RetestOptions::peersOf).or(() -> failedIn);
        peers.ifPresent(run -> all.put(PEERS, run.toAbsolutePath().normalize().toString()));
        return narrowed(runner, subjects, peers.equals(failedIn) ? earlier.get() : peers.map(RunResult::read))
                .withFacts(all);
    }

    /** Narrows the runner as this run was narrowed. */
    public static SuiteRunner asIn(RunResult run, SuiteRunner runner) {
        return run.facts().containsKey(RunResult.ONLY_NODES)
                ? narrowed(runner, run.nodes().keySet(), peersOf(run).map(RunResult::read))
                : runner;
    }

    /** The same for cleaning up, which must work when the earlier run is gone too. */
    public static SuiteRunner toStop(RunResult run, SuiteRunner runner) {
        return peersOf(run).filter(Files::notExists).isPresent()
                ? runner.withNodes(run.nodes().keySet())
                : asIn(run, runner);
    }

    private static SuiteRunner narrowed(SuiteRunner runner, Collection<String> subjects, Optional<RunResult> peers) {
        return peers.map(runner::withPeers).orElse(runner).withNodes(subjects);
    }

    private static Optional<Path> peersOf(RunResult run) {
        return Optional.ofNullable(run.facts().get(PEERS)).map(Path::of);
    }

    private List<String> failed() {
        Map<String, Verdict> failed =
                Maps.filterValues(earlier.get().orElseThrow().nodes(), verdict -> verdict != Verdict.PASS);
        if (failed.values().stream().allMatch(Verdict.SKIPPED::equals)) {
            throw new ConfigException(failedIn.orElseThrow() + ": no node failed in this run; name some with --nodes");
        }
        return List.copyOf(failed.keySet());
    }

    private static List<String> expand(String list) {
        try {
            return HostList.expand(list);
        } catch (IllegalArgumentException e) {
            throw new ConfigException("--nodes: " + e.getMessage());
        }
    }
}
