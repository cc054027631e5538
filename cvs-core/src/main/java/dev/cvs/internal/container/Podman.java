package dev.cvs.internal.container;

import dev.cvs.cluster.Container;
import java.util.List;

/** Podman, as root or rootless. */
final class Podman extends DockerLike {
    @Override
    public String name() {
        return "podman";
    }

    @Override
    public List<EngineClient> clients(Container container) {
        return clients(this, name(), container);
    }
}
