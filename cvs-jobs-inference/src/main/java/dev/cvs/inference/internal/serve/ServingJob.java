package dev.cvs.inference.internal.serve;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.inference.internal.config.InferenceRules;
import dev.cvs.inference.internal.config.ServerTask;
import dev.cvs.inference.internal.plan.EngineRecipe;
import dev.cvs.inference.internal.plan.NodeFacts;
import dev.cvs.inference.internal.plan.NodeGpus;
import dev.cvs.inference.internal.plan.OpenAiRecipe;
import dev.cvs.inference.internal.plan.Preflight;
import dev.cvs.inference.internal.plan.ServerLayout;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.plan.ServerRecipe;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.job.Progress;
import dev.cvs.job.TrainingJob;
import dev.cvs.result.Finding;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The lifecycle of every inference job type. For each task it has the right servers running, starting each afresh unless
 * it is the same and did well, and then runs the task. All of a job's servers go through each stage together.
 */
public final class ServingJob implements TrainingJob {
    private static final int MAX_FREE_PORTS = 1000;

    private final JobContext context;
    private final Deque<ServerTask> tasks;
    private final Deque<Supplier<ServerStage<?>>> agenda = new ArrayDeque<>();

    /** Servers that did not come up. Another try with the same arguments would only take as long again. */
    private final Set<List<Object>> hopeless = new HashSet<>();

    private final List<ServerPlacement> placements = new ArrayList<>();

    /** It is replaced once the nodes' GPUs have been counted. */
    private ServerRecipe recipe;

    private ServingContext serving;
    private final Deployments deployments = new Deployments();
    private GpuDrain drain;
    private ServerStage<?> stage = ServerStage.none();
    private Optional<ServerTask> current = Optional.empty();

    public ServingJob(JobContext context, ServerRecipe recipe) {
        this.context = context;
        this.recipe = recipe;
        tasks = new ArrayDeque<>(ServerTask.all(recipe.config()));
        serving = serving(context, recipe, List.of());
        drain = new GpuDrain(serving, List.of());
    }

    private static ServingContext serving(JobContext context, ServerRecipe recipe, List<ServerPlacement> placements) {
        Clients clients = recipe instanceof EngineRecipe engine
                ? new NodeClients(context.orchestrator(), engine)
                : new RunnerClients(context.orchestrator(), (OpenAiRecipe) recipe);
        return new ServingContext(context, recipe, clients, new ServingResults(recipe, placements));
    }

    /** A server whose nodes lack something is left out, and the job ends here only if that is all of them. */
    @Override
    public List<Finding> prepare() {
        Map<String, Finding> obstacles = new LinkedHashMap<>();
        Consumer<Finding> obstruct =
                finding -> obstacles.putIfAbsent(finding.node().orElseThrow(), finding);
        Optional<NodeGpus> gpus = countGpus(obstruct);
        List<ServerPlacement> all;
        try {
            recipe = gpus.<ServerRecipe>map(NodeGpus::fitted).orElse(recipe);
            all = ServerPlacement.divide(
                    recipe,
                    context.orchestrator().nodes(),
                    count -> Lists.transform(context.freePorts(Math.min(count, MAX_FREE_PORTS)), Object::toString));
        } catch (ConfigException misfit) {
            gpus.ifPresent(counted -> counted.findings(List.of()).forEach(obstruct));
            return Stream.concat(
                            obstacles.values().stream(),
                            misfit.problems().stream().map(problem -> Finding.error("misfit", problem)))
                    .toList();
        }
        serving = serving(context, recipe, all);
        gpus.ifPresent(counted -> counted.findings(all).forEach(obstruct));
        Map<String, NodeFacts> facts = new HashMap<>();
        for (ExecResult result : check(all)) {
            result.obstacle().ifPresent(obstruct);
            facts.put(result.node(), NodeFacts.read(result.stdout()));
        }
        List<ServerPlacement> known =
                all.stream().map(placement -> placement.knowing(facts)).toList();
        facts.values().stream()
                .flatMap(found -> found.sglangVersion().stream())
                .forEach(version -> serving.results().facts(Map.of("sglang", version)));
        for (ServerPlacement placement : known) {
            List<Finding> own = Preflight.involved(recipe, placement).stream()
                    .flatMap(node -> Stream.ofNullable(obstacles.get(node.name())))
                    .toList();
            own.forEach(finding -> serving.results().note(placement, finding));
            if (own.isEmpty()) {
                placements.add(placement);
            }
        }
        return placements.isEmpty() ? List.copyOf(obstacles.values()) : List.of();
    }

    private Optional<NodeGpus> countGpus(Consumer<Finding> obstruct) {
        if (!(recipe instanceof EngineRecipe engine)) {
            return Optional.empty();
        }
        List<ExecResult> results = context.orchestrator().execEach(Maps.toMap(context.nodes(), node -> NodeGpus.COUNT));
        results.forEach(result -> result.obstacle().ifPresent(obstruct));
        return Optional.of(NodeGpus.read(engine, results));
    }

    private List<ExecResult> check(List<ServerPlacement> all) {
        List<ExecResult> results = new ArrayList<>();
        Map<String, Command> checks = new LinkedHashMap<>();
        all.forEach(placement -> checks.putAll(Preflight.commands(recipe, placement)));
        List<String> nodes = recipe.external() ? context.nodes().subList(0, 1) : context.nodes();
        InferenceRules.hubToken(recipe.config())
                .copy()
                .ifPresent(copy ->
                        results.addAll(context.orchestrator().host().execEach(Maps.toMap(nodes, node -> copy))));
        if (!checks.isEmpty()) {
            results.addAll(context.orchestrator().execEach(checks));
        }
        return results;
    }

    @Override
    public void launch() {
        drain = new GpuDrain(serving, placements);
        plan();
        stage = agenda.remove().get();
    }

    @Override
    public Progress poll() {
        deployments.watch();
        while (stage.advance(context.heardUntil()) && !deployments.unsettled()) {
            if (agenda.isEmpty() && !plan()) {
                return Progress.finished();
            }
            stage = agenda.remove().get();
        }
        return Progress.running(stage.status());
    }

    /** Puts the next task's stages on the agenda, or else the last teardown. False if nothing is left to do. */
    private boolean plan() {
        current = Optional.ofNullable(tasks.poll());
        if (current.isEmpty()) {
            retire(deployments.servers());
            return !agenda.isEmpty();
        }
        Map<ServerPlacement, ServerLayout> wanted = wanted(current.get());
        retire(deployments.servers().stream()
                .filter(server -> !reusable(server, wanted))
                .toList());
        deployments.servers().forEach(server -> wanted.remove(server.placement));
        if (!wanted.isEmpty()) {
            List<Server> servers = new ArrayList<>();
            wanted.forEach((placement, layout) -> servers.add(new Server(placement, layout)));
            agenda.addAll(new DeploymentStartup(serving, deployments.add(serving, servers)).stages());
        }
        agenda.addAll(new TaskRun(serving, deployments, current.get()).stages());
        return true;
    }

    private void retire(List<Server> leaving) {
        if (!leaving.isEmpty()) {
            deployments.retire(leaving, serving.results()::note);
            agenda.add(() -> drain.await(leaving));
        }
    }

    /** The server that each placement needs. Where that is hopeless, the task is entered as not run. */
    private Map<ServerPlacement, ServerLayout> wanted(ServerTask task) {
        deployments.servers().stream()
                .filter(server -> !server.wasReady())
                .forEach(server -> hopeless.add(List.of(server.placement, server.layout)));
        Map<ServerPlacement, ServerLayout> wanted = new LinkedHashMap<>();
        for (ServerPlacement placement : placements) {
            ServerLayout layout = recipe.layout(placement, task);
            if (hopeless.contains(List.of(placement, layout))) {
                Finding skipped = Finding.error("not-run", "not run, since its server had failed to start");
                serving.results()
                        .enter(
                                placement,
                                task,
                                Outcome.builder().addFindings(skipped).build(),
                                Optional.empty());
            } else {
                wanted.put(placement, layout);
            }
        }
        return wanted;
    }

    private boolean reusable(Server server, Map<ServerPlacement, ServerLayout> wanted) {
        return server.sound()
                && serving.results().passedLast(server.placement)
                && Objects.equals(server.layout, wanted.get(server.placement));
    }

    @Override
    public Outcome verify() {
        Outcome.Builder outcome =
                Outcome.builder().from(serving.results().outcome(context.nodes(), context.thresholds()));
        current.ifPresent(task -> outcome.addFindings(Finding.error(
                        "unfinished",
                        "the job ended during " + task.name()
                                + (tasks.isEmpty() ? "" : ", with " + tasks.size() + " more to run"))
                .labelled(task.labels())));
        return outcome.build();
    }

    /** The engine ends what runs on the nodes; a load in the runner is ours to end. */
    @Override
    public void close() {
        stage.stop();
    }
}
