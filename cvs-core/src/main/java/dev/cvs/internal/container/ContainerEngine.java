package dev.cvs.internal.container;

import com.google.common.collect.ImmutableMap;
import dev.cvs.cluster.Container;
import java.util.List;
import java.util.Optional;

/**
 * What sets one container engine apart. Its scripts define these functions for the ones that all engines share:
 *
 * <ul>
 *   <li>{@code usable} succeeds if the words in {@code $client} run this engine, and otherwise leaves the reason in {@code $said}.
 *   <li>{@code bring_up} makes sure that the container exists, and sets {@code $name} and {@code $sharing}.
 *   <li>{@code run_once} runs a container to its end, and {@code remove} removes those that the run has made.
 *   <li>In the {@link #entry}: {@code inside}, {@code end_inside} and {@code clean_inside}.
 * </ul>
 */
interface ContainerEngine {
    /** In the order in which they are tried. */
    ImmutableMap<Container.Engine, ContainerEngine> ALL = ImmutableMap.of(
            Container.Engine.DOCKER, new Docker(),
            Container.Engine.PODMAN, new Podman(),
            Container.Engine.APPTAINER, new Apptainer(),
            Container.Engine.ENROOT, new Enroot());

    /** As a suite names it. */
    String name();

    /** The commands that may run it, for a container that asks for this engine or for none. */
    List<EngineClient> clients(Container container);

    /** Why it cannot run the container. The message starts with the key. */
    Optional<String> refusal(Container container);

    /** The script that defines how its containers are made and removed. */
    String lifecycle(Container container);

    /** The script that defines how commands get in. It travels with every command. */
    String entry();

    /** Whether what runs inside descends from the command that entered, so that a scheduler can start ranks there. */
    boolean runsAsChild();
}
