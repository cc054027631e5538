package dev.cvs.internal.container;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import dev.cvs.cluster.Container;
import java.util.List;

/** One way to run an engine on a node, such as {@code sudo -n podman}. */
record EngineClient(ContainerEngine engine, List<String> words) {
    /** Reads what {@link #toString} wrote. */
    static EngineClient parse(List<String> text) {
        return new EngineClient(
                requireNonNull(ContainerEngine.ALL.get(Container.Engine.valueOf(Ascii.toUpperCase(text.get(0))))),
                List.copyOf(text.subList(1, text.size())));
    }

    /** The ways to try for the container, in order. */
    static List<EngineClient> candidates(Container container) {
        return engines(container).stream()
                .filter(engine -> engine.refusal(container).isEmpty())
                .flatMap(engine -> engine.clients(container).stream())
                .toList();
    }

    /** The one that the container names, or else all. */
    static List<ContainerEngine> engines(Container container) {
        return container
                .engine()
                .map(named -> List.of(requireNonNull(ContainerEngine.ALL.get(named))))
                .orElse(ContainerEngine.ALL.values().asList());
    }

    /** The engine's name, and then the words. */
    @Override
    public String toString() {
        return engine.name() + " " + String.join(" ", words);
    }
}
