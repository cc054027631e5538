package dev.cvs.inference.internal.plan;

import com.google.common.collect.ImmutableMap;
import dev.cvs.Shell;
import dev.cvs.cluster.Node;
import dev.cvs.inference.Evaluation;
import dev.cvs.inference.InferenceConfig;
import dev.cvs.inference.OpenAiConfig;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.config.InferenceRules;
import dev.cvs.inference.internal.config.ServerTask;
import dev.cvs.inference.internal.config.SweepPoint;
import dev.cvs.result.Metric;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** Any OpenAI-compatible server: one that the user's command starts, or one that is running. */
public final class OpenAiRecipe extends ServerRecipe {
    private final OpenAiConfig config;

    public OpenAiRecipe(OpenAiConfig config) {
        this.config = config;
    }

    @Override
    public OpenAiConfig config() {
        return config;
    }

    @Override
    public ServerLayout layout(ServerPlacement placement, ServerTask task) {
        Address front = front(placement);
        Map<String, String> ranks = new LinkedHashMap<>();
        config.command()
                .ifPresent(command -> placement
                        .names()
                        .forEach(node -> ranks.put(
                                node,
                                Shell.exports(ImmutableMap.of(
                                                        "CVS_PORT", front.port(),
                                                        "CVS_SERVER_HEAD",
                                                                placement.head().peerAddress(),
                                                        "CVS_SERVER_RANK", Integer.toString(ranks.size())))
                                                .strip()
                                        + "\n" + command.strip())));
        // Some servers list their model while it is still loading, and say so only at /health.
        List<HttpCall> readiness = List.of(HttpCall.await(front, healthPath()), HttpCall.await(front, "/health"));
        return new ServerLayout(
                List.of(List.of(ServerRole.serving("server", ranks, readiness))),
                external() ? List.of() : List.of(front),
                front);
    }

    /** For an external server, only {@link #url} means anything. */
    @Override
    public Address front(ServerPlacement placement) {
        return placement.address(placement.head(), external() ? "" : placement.port(config.port(), 0));
    }

    @Override
    public String url(ServerPlacement placement) {
        return config.url().map(url -> url.replaceFirst("(/v1)?/*$", "")).orElseGet(() -> super.url(placement));
    }

    @Override
    public String healthPath() {
        return "/v1/models";
    }

    @Override
    public boolean external() {
        return config.url().isPresent();
    }

    @Override
    public boolean dummyWeights() {
        return config.command()
                .filter(command -> command.matches("(?s).*--load[-_]format[ =]+dummy.*"))
                .isPresent();
    }

    @Override
    public OptionalInt contextNeeded(SweepPoint cell) {
        return OptionalInt.of(cell.load().inputLen() + cell.load().outputLen());
    }

    @Override
    public OptionalInt gpus() {
        return config.gpus();
    }

    @Override
    public OptionalInt leastMeanOutput(SweepPoint cell, long answers) {
        return config.ignoreEos()
                ? OptionalInt.of(leastMeanOfSpread(cell.load().outputLen(), config.rangeRatio(), answers))
                : OptionalInt.empty();
    }

    @Override
    public List<Double> percentiles() {
        return InferenceRules.orUsual(config.percentiles());
    }

    @Override
    List<String> checks(ServerPlacement placement, Node node) {
        return List.of();
    }

    @Override
    int nodesPerServer() {
        return config.nodesPerServer().orElse(1);
    }

    @Override
    int portsNeeded() {
        return external() || config.port().isPresent() ? 0 : 1;
    }

    @Override
    List<Metric> ownMetrics() {
        return List.of(InferenceMetrics.CLIENT_BUSY, InferenceMetrics.CLIENT_LAG);
    }

    @Override
    Map<String, String> evaluationArguments(Evaluation evaluation) {
        return Map.of("tokenizer", config.tokenizer().orElse(config.model()));
    }

    @Override
    public InferenceConfig.Smoke usualSmoke() {
        return config.api() == OpenAiConfig.Api.CHAT ? InferenceConfig.Smoke.CHAT : InferenceConfig.Smoke.COMPLETIONS;
    }
}
