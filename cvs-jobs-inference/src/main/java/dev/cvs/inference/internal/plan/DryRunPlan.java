package dev.cvs.inference.internal.plan;

import dev.cvs.cluster.Node;
import dev.cvs.inference.internal.config.EvaluationTask;
import dev.cvs.inference.internal.config.ServerTask;
import dev.cvs.inference.internal.config.SweepPoint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** What each node would run, for {@code --dry-run}. */
public final class DryRunPlan {
    private DryRunPlan() {}

    /** Servers that are alike get the same placeholders for their ports, so that their nodes fold into one. */
    public static Map<String, String> of(ServerRecipe recipe, List<Node> nodes) {
        Map<String, String> scripts = new LinkedHashMap<>();
        BiConsumer<String, String> add =
                (node, text) -> scripts.merge(node, text, (earlier, later) -> earlier + "\n" + later);
        List<String> ports = IntStream.rangeClosed(1, recipe.portsNeeded())
                .mapToObj(number -> "FREE_PORT_" + number)
                .toList();
        for (ServerPlacement placement : ServerPlacement.divide(recipe, nodes, count -> ports)) {
            ServerLayout running = null;
            for (ServerTask task : ServerTask.all(recipe.config())) {
                ServerLayout layout = recipe.layout(placement, task);
                if (!layout.equals(running)) {
                    String verb = running == null ? "# Start " : "# Restart ";
                    layout.waves().stream()
                            .flatMap(List::stream)
                            .forEach(role -> role.scripts()
                                    .forEach((node, script) -> add.accept(node, verb + role.name() + ":\n" + script)));
                }
                running = layout;
                add.accept(placement.client().name(), "# " + task.title() + ":\n" + client(recipe, placement, task));
            }
        }
        return scripts;
    }

    private static String client(ServerRecipe recipe, ServerPlacement placement, ServerTask task) {
        if (task instanceof EvaluationTask exam) {
            return recipe.evaluationScript(placement, exam);
        }
        SweepPoint cell = (SweepPoint) task;
        return recipe instanceof EngineRecipe engine
                ? engine.clientScript(placement, cell)
                : "# The runner sends " + cell.requests() + " requests to "
                        + (recipe.external() ? recipe.url(placement) : "the server");
    }
}
