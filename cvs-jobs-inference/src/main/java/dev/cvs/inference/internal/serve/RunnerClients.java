package dev.cvs.inference.internal.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import dev.cvs.cluster.Endpoint;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.inference.Load;
import dev.cvs.inference.OpenAiConfig;
import dev.cvs.inference.internal.config.SweepPoint;
import dev.cvs.inference.internal.load.ArrivalPattern;
import dev.cvs.inference.internal.load.HttpConnections;
import dev.cvs.inference.internal.load.LoadGenerator;
import dev.cvs.inference.internal.load.LoadStatistics;
import dev.cvs.inference.internal.load.LoadTarget;
import dev.cvs.inference.internal.load.Prompts;
import dev.cvs.inference.internal.plan.Address;
import dev.cvs.inference.internal.plan.HttpCall;
import dev.cvs.inference.internal.plan.HttpReply;
import dev.cvs.inference.internal.plan.OpenAiRecipe;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.read.BenchmarkFigures;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.hc.client5.http.async.methods.SimpleHttpResponse;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;

/** Clients in the runner: our own load generator, and plain calls by the same route. */
final class RunnerClients implements Clients {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);
    private static final Duration CALL_TIMEOUT = Duration.ofMinutes(2);

    /** Keeps the prompts of one seed's cells apart from those of the next seed's. */
    private static final long SEED_STRIDE = 1L << 32;

    private final Orchestrator cluster;
    private final OpenAiRecipe recipe;
    private final OpenAiConfig config;

    private record Route(LoadTarget target, boolean tunnelled) {}

    RunnerClients(Orchestrator cluster, OpenAiRecipe recipe) {
        this.cluster = cluster;
        this.recipe = recipe;
        config = recipe.config();
    }

    @Override
    public BackgroundWork<List<HttpReply>> call(String name, Map<ServerPlacement, List<HttpCall>> calls) {

        AtomicReference<String> last = new AtomicReference<>("");
        Map<ServerPlacement, Callable<List<HttpReply>>> callers = new LinkedHashMap<>();
        calls.forEach((placement, each) -> {
            LoadTarget target = route(placement).target();
            callers.put(placement, () -> {
                List<HttpReply> replies = new ArrayList<>();
                try (HttpConnections connections = new HttpConnections(1)) {
                    for (HttpCall call : each) {
                        replies.add(send(connections.client, target, call, last::set));
                    }
                }
                return replies;
            });
        });
        return new RunnerWork<>(name, callers, () -> recipe.external() ? requireNonNull(last.get()) : "");
    }

    @Override
    public BackgroundWork<BenchmarkFigures> load(SweepPoint cell, List<ServerPlacement> placements) {
        AtomicInteger finished = new AtomicInteger();
        Map<ServerPlacement, Callable<BenchmarkFigures>> loads = Maps.toMap(placements, placement -> {
            Route route = route(placement);
            return () -> measure(cell, route, finished);
        });
        return new RunnerWork<>(
                cell.name(), loads, () -> finished + " of " + (long) cell.requests() * placements.size() + " requests");
    }

    private BenchmarkFigures measure(SweepPoint cell, Route route, AtomicInteger finished) throws InterruptedException {
        Load load = cell.load();
        // A server's prefix cache cannot be turned off from here, so no two requests of a job have the same prompt.
        long seed = config.seed() * SEED_STRIDE + cell.number();
        BenchmarkFigures figures;
        try (LoadGenerator generator =
                new LoadGenerator(route.target(), config.requestTimeout(), finished, Ticker.systemTicker())) {
            generator.warmUp(
                    new Prompts(config, load.inputLen(), load.outputLen(), -seed),
                    config.warmupRequests().orElse(1),
                    cell.concurrency());
            figures = generator.measure(
                    new Prompts(config, load.inputLen(), load.outputLen(), seed),
                    new ArrivalPattern(cell.requests(), cell.concurrency(), cell.rate()),
                    new LoadStatistics(recipe.percentiles(), load.goodput(), load.inputLen()));
        }
        if (route.tunnelled()) {
            figures.add(Finding.warning(
                    "tunnelled",
                    "the load went through a tunnel, which adds to its latency; let the server listen on 0.0.0.0"));
        }
        return figures;
    }

    /** Asked anew each time: a port that needs a tunnel while it is closed may be in direct reach once it is open. */
    private Route route(ServerPlacement placement) {
        if (recipe.external()) {
            return new Route(new LoadTarget(recipe.url(placement), config.apiKey()), false);
        }
        Address front = recipe.front(placement);
        Endpoint endpoint = cluster.reach(front.node(), Integer.parseInt(front.port()));
        return new Route(
                new LoadTarget("http://" + HostAndPort.fromParts(endpoint.host(), endpoint.port()), config.apiKey()),
                endpoint.tunnelled());
    }

    private static HttpReply send(
            CloseableHttpAsyncClient client, LoadTarget target, HttpCall call, Consumer<String> setbacks)
            throws InterruptedException {
        HttpReply reply = sendOnce(client, target, call);
        while (call.patient() && (reply.status() == 0 || reply.status() >= 500)) {
            setbacks.accept(reply.describe());
            Thread.sleep(RETRY_PAUSE.toMillis());
            reply = sendOnce(client, target, call);
        }
        return reply;
    }

    private static HttpReply sendOnce(CloseableHttpAsyncClient client, LoadTarget target, HttpCall call)
            throws InterruptedException {
        try {
            SimpleHttpResponse response = client.execute(target.request(call.path(), call.body()), null)
                    .get(CALL_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            String body = new String(requireNonNullElse(response.getBodyBytes(), new byte[0]), UTF_8);
            return new HttpReply(response.getCode(), target.masked(body), null);
        } catch (TimeoutException e) {
            return new HttpReply(0, "request timed out", null);
        } catch (ExecutionException e) {
            return new HttpReply(0, LoadTarget.reason(e), null);
        }
    }
}
