package dev.cvs.internal.container;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import dev.cvs.Shell;
import dev.cvs.cluster.Container;
import dev.cvs.internal.shared.Bundled;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** An engine with Docker's command line. Its container runs for the whole run, and commands enter it by {@code exec}. */
abstract class DockerLike implements ContainerEngine {
    private static final String CLIENT = Bundled.script(DockerLike.class, "docker-like-entry.sh");
    private static final String LIFECYCLE = Bundled.script(DockerLike.class, "docker-like-image.sh")
            + Bundled.script(DockerLike.class, "docker-like.sh");

    @Override
    public Optional<String> refusal(Container container) {
        if (container
                .image()
                .filter(image -> image.matches("[/~].*|.*(#|://).*|.*\\.(sif|sqsh)"))
                .isPresent()) {
            return Optional.of(
                    "image is not a name that " + name() + " takes; such a file or name is for apptainer or enroot");
        }
        return container
                .archive()
                .filter(archive -> archive.matches(".*\\.(sif|sqsh)"))
                .map(archive -> "archive is for apptainer or enroot, and not for " + name());
    }

    @Override
    public String lifecycle(Container container) {
        return "options=(" + String.join(" ", options(container)) + ")\n" + CLIENT + LIFECYCLE
                + Bundled.script(DockerLike.class, name() + ".sh");
    }

    @Override
    public String entry() {
        return CLIENT;
    }

    @Override
    public boolean runsAsChild() {
        return false;
    }

    /** The program alone, under sudo, or both in turn. */
    static List<EngineClient> clients(ContainerEngine engine, String program, Container container) {
        return container.sudo().map(List::of).orElse(List.of(false, true)).stream()
                .map(sudo -> new EngineClient(engine, sudo ? List.of("sudo", "-n", program) : List.of(program)))
                .toList();
    }

    /** The arguments of the engine's {@code run} that are the same for both engines, as shell words. */
    static List<String> options(Container container) {
        List<String> words = new ArrayList<>();
        BiConsumer<String, String> option = (flag, value) -> words.addAll(List.of(flag, Shell.quote(value)));
        option.accept("--network", container.network());
        boolean needsHostIpc =
                container.gpus() != Container.Gpus.NONE && container.shmSize().isEmpty();
        container
                .ipc()
                .or(() -> needsHostIpc ? Optional.of("host") : Optional.empty())
                .ifPresent(ipc -> option.accept("--ipc", ipc));
        // The host's /dev/shm has the size it has, and Podman refuses to be given another.
        container
                .shmSize()
                .filter(size -> !container.ipc().equals(Optional.of("host")))
                .ifPresent(size -> option.accept("--shm-size", Long.toString(size.bytes())));
        container.user().ifPresent(user -> option.accept("--user", user));
        ContainerStartScript.devices(container).forEach(device -> option.accept("--device", device));
        withPreset(container.gpus() == Container.Gpus.AMD, "video", container.groupAdd())
                .forEach(group -> option.accept("--group-add", group));
        withPreset(container.rdma(), "IPC_LOCK", container.capAdd())
                .forEach(capability -> option.accept("--cap-add", capability));
        container.securityOpt().forEach(setting -> option.accept("--security-opt", setting));
        Map<String, String> limits = new LinkedHashMap<>(container.rdma() ? Map.of("memlock", "-1") : Map.of());
        limits.putAll(container.ulimits());
        limits.forEach((limit, value) -> option.accept("--ulimit", limit + "=" + value));
        for (String volume : container.volumes()) {
            List<String> parts = Splitter.on(':').splitToList(volume.contains(":") ? volume : volume + ":" + volume);
            words.addAll(List.of("-v", parts.stream().map(Shell::path).collect(joining(":"))));
        }
        if (container.privileged()) {
            words.add("--privileged");
        }
        container.extraArgs().forEach(argument -> words.add(Shell.quote(argument)));
        return words;
    }

    private static List<String> withPreset(boolean applies, String preset, List<String> own) {
        return Stream.concat(applies ? Stream.of(preset) : Stream.empty(), own.stream())
                .distinct()
                .toList();
    }
}
