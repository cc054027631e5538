package dev.cvs.inference.internal.serve;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.inference.EngineConfig;
import dev.cvs.inference.internal.config.EvaluationTask;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.config.ServerTask;
import dev.cvs.inference.internal.config.SweepPoint;
import dev.cvs.inference.internal.plan.Address;
import dev.cvs.inference.internal.plan.HttpCall;
import dev.cvs.inference.internal.plan.HttpReply;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.plan.ServerRecipe;
import dev.cvs.inference.internal.read.AnswerAudit;
import dev.cvs.inference.internal.read.BenchmarkFigures;
import dev.cvs.inference.internal.read.EvaluationScores;
import dev.cvs.inference.internal.read.MetricsPage;
import dev.cvs.inference.internal.read.RequestCounters;
import dev.cvs.inference.internal.read.RequestGate;
import dev.cvs.inference.internal.read.SmokeTests;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs one task against the servers, checks that its servers are still in order, and enters the results. */
final class TaskRun {
    /** A forward pass takes two operations for each parameter and token; training takes six. */
    private static final int FLOPS_PER_PARAMETER = 2;

    private final ServingContext serving;
    private final Deployments deployments;
    private final ServerTask task;
    private final Map<ServerPlacement, Map<Address, HttpReply>> before = new HashMap<>();
    private final Map<ServerPlacement, BenchmarkFigures> figures = new HashMap<>();
    private final Map<ServerPlacement, Outcome> scores = new HashMap<>();

    TaskRun(ServingContext serving, Deployments deployments, ServerTask task) {
        this.serving = serving;
        this.deployments = deployments;
        this.task = task;
    }

    List<Supplier<ServerStage<?>>> stages() {
        Supplier<ServerStage<?>> after = () -> look(true);
        if (task instanceof EvaluationTask exam) {
            return List.of(() -> examine(exam), after, this::conclude);
        }
        return List.of(() -> look(false), () -> load((SweepPoint) task), after, this::conclude);
    }

    /** Asks whether each server is healthy, and for its counters. After a load, it must also still make sense. */
    private ServerStage<?> look(boolean after) {
        String when = after ? "after" : "before";
        ServerRecipe recipe = serving.recipe();
        Map<ServerPlacement, List<HttpCall>> calls = new LinkedHashMap<>();
        for (Server server : deployments.sound()) {
            List<HttpCall> own =
                    new ArrayList<>(List.of(HttpCall.get(recipe.front(server.placement), recipe.healthPath())));
            pages(server).forEach(address -> own.add(HttpCall.get(address, "/metrics")));
            if (after && server.trained) {
                own.add(SmokeTests.again(recipe, server.placement, false));
            }
            calls.put(server.placement, own);
        }
        return new ServerStage<List<HttpReply>>(
                task.title(),
                deployments.sound(),
                placements -> serving.clients().call(task.name() + "-" + when, calls),
                (server, replies) -> {
                    HttpReply health = replies.get(0);
                    Map<Address, HttpReply> pages = Maps.toMap(
                            pages(server),
                            address -> replies.get(1 + pages(server).indexOf(address)));
                    if (!health.ok()) {
                        String message = "the server was not healthy " + when + " the load: " + health.describe();
                        serving.refused(
                                server, Finding.fail("unhealthy", message).shownBy(health.line()), true);
                    } else if (after) {
                        addGrowth(server, pages);
                        replies.stream()
                                .skip(1L + pages.size())
                                .flatMap(reply -> SmokeTests.junk(reply).stream())
                                .forEach(junk -> serving.refused(
                                        server, junk.withMessage("after the load, " + junk.message()), false));
                    } else {
                        before.put(server.placement, pages);
                    }
                },
                serving.deadline(ServingContext.CALLS_TIMEOUT, "the server's health check was not answered", ""));
    }

    private List<Address> pages(Server server) {
        return task instanceof SweepPoint ? server.layout.pages() : List.of();
    }

    private void addGrowth(Server server, Map<Address, HttpReply> after) {
        Map<Address, HttpReply> earlier = before.get(server.placement);
        BenchmarkFigures measured = figures.get(server.placement);
        if (earlier == null
                || measured == null
                || !Stream.concat(earlier.values().stream(), after.values().stream())
                        .allMatch(HttpReply::ok)) {
            return;
        }
        Optional<MetricsPage> times =
                scrape(after, server.layout.metrics()).since(scrape(earlier, server.layout.metrics()));
        Optional<MetricsPage> counts =
                scrape(after, server.layout.counters()).since(scrape(earlier, server.layout.counters()));
        if (times.isEmpty() || counts.isEmpty()) {
            measured.add(Finding.warning("counter-reset", "the server's counters were reset during the cell"));
            return;
        }
        times.get().addTimes(measured);
        // Somebody else's server has other clients, or is one of several behind its address.
        if (!serving.recipe().external()) {
            RequestCounters.addGrowth(counts.get(), measured);
        }
    }

    private static MetricsPage scrape(Map<Address, HttpReply> pages, List<Address> chosen) {
        return MetricsPage.of(Lists.transform(
                chosen, address -> requireNonNull(pages.get(address)).body()));
    }

    private ServerStage<?> load(SweepPoint cell) {
        return new ServerStage<BenchmarkFigures>(
                task.title(),
                deployments.sound(),
                placements -> serving.config().sampleGpus()
                        ? new GpuWatch(
                                serving.cluster(),
                                cell.name() + "-gpus",
                                placements,
                                () -> serving.clients().load(cell, placements))
                        : serving.clients().load(cell, placements),
                (server, result) -> figures.put(server.placement, result),
                serving.deadline(serving.config().cellTimeout(), "the cell was not finished", "cell_timeout"));
    }

    private ServerStage<?> examine(EvaluationTask exam) {
        ServerRecipe recipe = serving.recipe();
        return new ServerStage<ClientLog>(
                task.title(),
                deployments.sound(),
                placements -> new NodeWork<>(
                        serving.cluster(),
                        exam.name(),
                        Maps.toMap(
                                placements,
                                placement ->
                                        ClientLog.command(recipe, placement, recipe.evaluationScript(placement, exam))),
                        (placement, transcript) -> ClientLog.read("lm_eval", transcript)),
                (server, log) -> scores.put(
                        server.placement,
                        log.result()
                                .map(EvaluationScores::read)
                                .orElseGet(() -> Outcome.builder()
                                        .addFindings(log.failure().orElseThrow())
                                        .build())),
                serving.deadline(exam.evaluation().timeout(), "lm_eval was not finished", "accuracy.timeout"));
    }

    private ServerStage<?> conclude() {
        for (Server server : deployments.servers()) {
            server.ranks().forEach(rank -> serving.results().facts(rank.log.facts()));
            Outcome seen = task instanceof SweepPoint cell
                    ? judged(cell, server)
                    : scores.getOrDefault(server.placement, Outcome.builder().build());
            serving.results().enter(server.placement, task, seen, server.loss());
        }
        return ServerStage.none();
    }

    private Outcome judged(SweepPoint cell, Server server) {
        BenchmarkFigures measured = figures.get(server.placement);
        if (measured == null) {
            return Outcome.builder().build();
        }
        ServerRecipe recipe = serving.recipe();
        if (measured.findings().stream().noneMatch(Finding::blocks)) {
            long answers = (long) measured.get(InferenceMetrics.COMPLETED).orElse(0);
            new RequestGate(
                            OptionalInt.of(cell.requests()),
                            Optional.of(serving.config().maxFailed()),
                            recipe.leastMeanOutput(cell, answers),
                            new AnswerAudit(recipe.leastMeanOutput(cell, 1), server.trained, recipe.warmUpTokens(cell)))
                    .judge(measured);
        }
        OptionalInt needed = recipe.contextNeeded(cell);
        if (needed.orElse(0) > server.context.orElse(Integer.MAX_VALUE)
                && measured.findings().stream().anyMatch(Finding::blocks)) {
            return Outcome.builder()
                    .addFindings(Finding.error(
                            "context",
                            "the sweep's input_len and output_len need a context of " + needed.getAsInt()
                                    + " tokens, but the server has " + server.context.getAsInt()))
                    .build();
        }
        measured.perGpu(recipe.gpus());
        measured.derive(
                InferenceMetrics.TTFT_PER_TOKEN,
                measured.get("mean_ttft_ms"),
                OptionalDouble.of(cell.load().inputLen()));
        if (serving.config() instanceof EngineConfig engine
                && engine.peakTflops().isPresent()) {
            double peakTokens = engine.peakTflops().getAsDouble()
                    * 1e12
                    / (FLOPS_PER_PARAMETER * engine.modelParameters().orElseThrow());
            measured.derive(
                    InferenceMetrics.MFU, measured.get(InferenceMetrics.TOTAL_PER_GPU), OptionalDouble.of(peakTokens));
        }
        List<Metric> declared = recipe.metrics();
        return Outcome.builder()
                .addAllMeasurements(measured.measurements(declared))
                .addAllMeasurements(server.start.measurements(declared))
                .findings(measured.findings())
                .facts(measured.facts())
                .build();
    }
}
