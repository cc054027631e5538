package dev.cvs.inference.internal.serve;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.inference.internal.config.InferenceMetrics;
import dev.cvs.inference.internal.plan.HttpCall;
import dev.cvs.inference.internal.plan.HttpReply;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.plan.ServerRole;
import dev.cvs.inference.internal.read.SmokeTests;
import dev.cvs.result.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Brings a deployment up: each wave of roles once the one before is ready, and then the smoke test. */
final class DeploymentStartup {
    private final ServingContext serving;
    private final Deployment deployment;
    private final Map<Server, Finding> repeaters = new LinkedHashMap<>();
    private Map<ServerPlacement, Double> idleMemory = Map.of();
    private Instant began = Instant.EPOCH;

    DeploymentStartup(ServingContext serving, Deployment deployment) {
        this.serving = serving;
        this.deployment = deployment;
    }

    List<Supplier<ServerStage<?>>> stages() {
        int waves = deployment.servers().stream()
                .mapToInt(server -> server.layout.waves().size())
                .max()
                .orElse(0);
        List<Supplier<ServerStage<?>>> stages = new ArrayList<>();
        IntStream.range(0, waves).forEach(wave -> stages.add(() -> start(wave, wave == waves - 1)));
        stages.add(this::smoke);
        stages.add(this::questionRepeaters);
        return stages;
    }

    private ServerStage<?> start(int wave, boolean last) {
        if (wave == 0) {
            deployment.requireFreePorts();
            idleMemory = memory();
            began = serving.now();
        }
        deployment.start(wave);
        List<ServerRole> roles = deployment.servers().get(0).layout.waves().get(wave);
        String names = String.join(" and ", Lists.transform(roles, ServerRole::name));
        ServerStage.Deadline deadline = serving.deadline(
                began, serving.config().startupTimeout(), "the " + names + " was not ready", "startup_timeout");
        List<Server> servers = deployment.sound();
        if (roles.get(0).banner().isPresent()) {
            BackgroundWork<Boolean> banners = () -> servers.stream()
                    .filter(server -> server.ranks().stream().noneMatch(ServerProcess::awaitsBanner))
                    .collect(toMap(server -> server.placement, server -> true));
            return new ServerStage<>(
                    "starting " + names, servers, placements -> banners, (server, seen) -> {}, deadline);
        }
        Map<ServerPlacement, List<HttpCall>> calls = new LinkedHashMap<>();
        servers.forEach(server -> calls.put(
                server.placement,
                server.layout.waves().get(wave).stream()
                        .flatMap(role -> role.readiness().stream())
                        .toList()));
        return new ServerStage<List<HttpReply>>(
                "starting " + names,
                servers,
                placements ->
                        serving.clients().call(deployment.name(roles.get(0).name() + "-ready"), calls),
                (server, replies) -> answered(
                        server, requireNonNull(calls.get(server.placement)).get(0), replies.get(0), last),
                deadline);
    }

    private void answered(Server server, HttpCall call, HttpReply reply, boolean last) {
        if (!reply.ok()) {
            Finding finding = Finding.error("not-ready", call.path() + " gave " + reply.describe());
            serving.refused(server, finding.shownBy(reply.line()), reply.status() == 0);
        } else if (last) {
            server.nowReady();
            server.start.put(
                    InferenceMetrics.STARTUP_TIME,
                    Duration.between(began, serving.now()).toMillis() / 1000.0);
        }
    }

    private ServerStage<?> smoke() {
        Map<ServerPlacement, Double> loaded = memory();
        for (Server server : deployment.sound()) {
            Double before = idleMemory.get(server.placement);
            Double after = loaded.get(server.placement);
            if (before != null && after != null) {
                server.start.put(InferenceMetrics.LOAD_MEMORY, after - before);
            }
        }
        return new ServerStage<List<HttpReply>>(
                "smoke test",
                deployment.sound(),
                placements -> serving.clients()
                        .call(
                                deployment.name("smoke"),
                                Maps.toMap(placements, placement -> SmokeTests.calls(serving.recipe(), placement))),
                this::smoked,
                serving.deadline(ServingContext.CALLS_TIMEOUT, "the smoke test was not answered", ""));
    }

    private void smoked(Server server, List<HttpReply> replies) {
        SmokeTests.fingerprint(replies).ifPresent(build -> serving.results().facts(Map.of("server", build)));
        boolean dying = replies.stream().anyMatch(reply -> reply.status() == 0 || reply.status() >= 500);
        SmokeTests.judge(serving.recipe(), replies).ifPresent(finding -> serving.refused(server, finding, dying));
        server.context = SmokeTests.context(replies);
        server.trained = !serving.recipe().dummyWeights();
        if (server.trained) {
            replies.stream()
                    .flatMap(reply -> SmokeTests.junk(reply).stream())
                    .findFirst()
                    .ifPresent(finding -> repeaters.put(server, finding));
        }
    }

    /** A model with random weights repeats one character too, but then on every server, and without conviction. */
    private ServerStage<?> questionRepeaters() {
        if (!repeaters.keySet().containsAll(deployment.sound())) {
            repeaters.forEach((server, finding) -> serving.refused(server, finding, false));
            return ServerStage.none();
        }
        return new ServerStage<List<HttpReply>>(
                "smoke test",
                deployment.sound(),
                placements -> serving.clients()
                        .call(
                                deployment.name("smoke-again"),
                                Maps.toMap(
                                        placements,
                                        placement -> List.of(SmokeTests.again(serving.recipe(), placement, true)))),
                (server, replies) -> {
                    server.trained = false;
                    Finding junk = requireNonNull(repeaters.get(server));
                    if (SmokeTests.guesses(replies.get(0))) {
                        Finding doubt = Finding.warning(
                                        "untrained",
                                        junk.message()
                                                + ", at random; its weights seem untrained, so its text is not judged")
                                .shownBy(replies.get(0).line());
                        serving.results()
                                .note(server.placement, serving.results().placed(server.placement, doubt));
                    } else {
                        serving.refused(server, junk, false);
                    }
                },
                serving.deadline(ServingContext.CALLS_TIMEOUT, "the smoke test was not answered", ""));
    }

    private Map<ServerPlacement, Double> memory() {
        return serving.config().sampleGpus()
                ? GpuWatch.memory(serving.cluster(), Lists.transform(deployment.sound(), server -> server.placement))
                : Map.of();
    }
}
