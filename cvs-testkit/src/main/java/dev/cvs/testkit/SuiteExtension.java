package dev.cvs.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.CvsException;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.RunHandle;
import dev.cvs.suite.RunListener;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Runs a suite as JUnit tests, one for each job. It gives a test method a {@link SuiteRunner}, and closes the cluster
 * afterwards.
 *
 * <pre>
 * &#64;RegisterExtension
 * static final SuiteExtension CLUSTER = SuiteExtension.on(() -&gt; Orchestrator.open(Cluster.current()));
 *
 * &#64;TestFactory
 * Stream&lt;DynamicTest&gt; acceptance(SuiteRunner runner) {
 *     return SuiteExtension.tests(runner, Suite.read(Path.of("acceptance.yaml")));
 * }
 * </pre>
 */
public final class SuiteExtension implements ParameterResolver {
    private static final int MAX_FINDINGS = 50;

    private final Supplier<? extends Orchestrator> opener;

    /** JUnit closes what is in its store: up to 5.12 by the one interface, and since then by the other. */
    @SuppressWarnings("deprecation")
    private record Closer(Orchestrator cluster) implements ExtensionContext.Store.CloseableResource, AutoCloseable {
        @Override
        public void close() {
            cluster.close();
        }
    }

    private SuiteExtension(Supplier<? extends Orchestrator> opener) {
        this.opener = opener;
    }

    /** Opens a cluster for each test method that asks for a runner. A {@link FakeOrchestrator} brings its clock. */
    public static SuiteExtension on(Supplier<? extends Orchestrator> opener) {
        return new SuiteExtension(opener);
    }

    /**
     * Starts the suite, and each test ends with its job: {@code FAIL} is a failed
     * assertion, {@code ERROR} is a {@link CvsException}, and {@code SKIPPED} aborts it. If the run does not pass, neither
     * do all the tests. Closing the stream, as JUnit does, waits for the run.
     */
    public static Stream<DynamicTest> tests(SuiteRunner runner, Suite suite) {
        Map<String, CompletableFuture<JobResult>> results =
                Maps.toMap(Lists.transform(suite.jobs(), JobSpec::title), title -> new CompletableFuture<>());
        RunHandle run = runner.withListener(new RunListener() {
                    @Override
                    public void jobFinished(JobResult result) {
                        requireNonNull(results.get(result.title())).complete(result);
                    }
                })
                .start(suite);
        String last = Iterables.getLast(results.keySet());
        return results.entrySet().stream()
                .map(job -> DynamicTest.dynamicTest(job.getKey(), () -> {
                    if (job.getKey().equals(last)) {
                        judgeLast(run.await());
                    } else {
                        judge(awaitJob(job.getValue(), run));
                    }
                }))
                .onClose(() -> {
                    try (run) {
                        run.await();
                    }
                });
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == SuiteRunner.class;
    }

    @Override
    public SuiteRunner resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Orchestrator cluster = opener.get();
        context.getStore(ExtensionContext.Namespace.create(this)).put(new Object(), new Closer(cluster));
        return SuiteRunner.on(cluster);
    }

    private static JobResult awaitJob(CompletableFuture<JobResult> job, RunHandle run) throws InterruptedException {
        try {
            CompletableFuture.anyOf(job, run.result().toCompletableFuture()).get();
        } catch (ExecutionException e) {
            // It throws the run's own exception.
            run.await();
        }
        return job.join();
    }

    /** A run can be an error although no job is: if all were skipped, or it was interrupted between them. */
    private static void judgeLast(RunResult run) {
        if (run.jobs().stream().map(JobResult::verdict).noneMatch(run.verdict()::equals)) {
            throw new CvsException(run.complete() ? "every job was skipped" : "the run was interrupted");
        }
        judge(run.jobs().get(run.jobs().size() - 1));
    }

    private static void judge(JobResult job) {
        switch (job.verdict()) {
            case PASS -> {}
            case FAIL -> throw new AssertionError(describe(job));
            case ERROR -> throw new CvsException(describe(job));
            case SKIPPED -> Assumptions.abort(describe(job));
        }
    }

    private static String describe(JobResult job) {
        int more = job.findings().size() - MAX_FINDINGS;
        return job.title() + " is " + job.verdict()
                + job.findings().stream()
                        .sorted(Comparator.comparing(finding -> !finding.blocks()))
                        .limit(MAX_FINDINGS)
                        .map(SuiteExtension::describe)
                        .collect(joining())
                + (more > 0 ? "\nand " + more + " more" : "");
    }

    private static String describe(Finding finding) {
        return "\n" + (finding.blocks() ? finding.verdict() : "warning")
                + finding.node().map(node -> " " + node).orElse("")
                + (finding.labels().isEmpty() || finding.code().equals(Finding.NEEDS) ? "" : " " + finding.labels())
                + ": " + finding.message()
                + finding.evidence()
                        .map(line -> "\n    " + line.file() + ":" + line.line() + ": " + line.text())
                        .orElse("");
    }
}
