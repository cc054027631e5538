package dev.cvs.internal.container;

import dev.cvs.cluster.Container;
import java.util.List;
import java.util.stream.Stream;

/** Docker, as root or rootless. */
final class Docker extends DockerLike {
    @Override
    public String name() {
        return "docker";
    }

    /** Many systems have a {@code docker} that is Podman, which ignores some of Docker's options without a word. */
    @Override
    public List<EngineClient> clients(Container container) {
        return Stream.of(this, new Podman())
                .flatMap(engine -> clients(engine, name(), container).stream())
                .toList();
    }
}
