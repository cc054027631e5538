package dev.cvs.inference.internal.plan;

import dev.cvs.cluster.Node;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** What each node would run, for {@code --dry-run}. */
public final class Preview {
    private Preview() {}

    /** Servers that are alike get the same placeholders for their ports, so that their nodes fold into one. */
    public static Map<String, String> of(Recipe recipe, List<Node> nodes) {
        Map<String, String> scripts = new LinkedHashMap<>();
        BiConsumer<String, String> add =
                (node, text) -> scripts.merge(node, text, (earlier, later) -> earlier + "\n" + later);
        List<String> ports = IntStream.rangeClosed(1, recipe.portsNeeded())
                .mapToObj(number -> "FREE_PORT_" + number)
                .toList();
        for (Site site : Site.divide(recipe, nodes, count -> ports)) {
            Layout running = null;
            for (Task task : Task.all(recipe.config())) {
                Layout layout = recipe.layout(site, task);
                if (!layout.equals(running)) {
                    String verb = running == null ? "# Start " : "# Restart ";
                    layout.waves().stream()
                            .flatMap(List::stream)
                            .forEach(role -> role.scripts()
                                    .forEach((node, script) -> add.accept(node, verb + role.name() + ":\n" + script)));
                }
                running = layout;
                add.accept(site.client().name(), "# " + task.title() + ":\n" + client(recipe, site, task));
            }
        }
        return scripts;
    }

    private static String client(Recipe recipe, Site site, Task task) {
        if (task instanceof EvaluationTask exam) {
            return exam.script(recipe, site);
        }
        Cell cell = (Cell) task;
        return recipe instanceof EngineRecipe engine
                ? engine.clientScript(site, cell)
                : "# The runner sends " + cell.requests() + " requests to "
                        + (recipe.external() ? recipe.url(site) : "the server");
    }
}
