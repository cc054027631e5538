package dev.cvs.internal.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import dev.cvs.Shell;
import dev.cvs.cluster.Container;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.LabelText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns a {@link Container} into the script that makes sure it runs on a node. */
public final class ContainerStartScript {
    static final String ENGINE = Bundled.script(ContainerStartScript.class, "engine.sh");

    private static final String IMAGE = Bundled.script(ContainerStartScript.class, "image.sh");
    private static final String SCRIPT = Bundled.script(ContainerStartScript.class, "bring-up.sh");
    private static final String RUN_ONCE = Bundled.script(ContainerStartScript.class, "run-once.sh");

    private final Container container;

    ContainerStartScript(Container container) {
        this.container = container;
    }

    /** See {@link Container#runOnceScript}. */
    public static String runOnce(Container container, List<String> command) {
        return new ContainerStartScript(container)
                .withSettings(Map.of("command", "(" + Shell.join(command) + ")"), RUN_ONCE);
    }

    String script(String run, String node) {
        Map<String, String> words = new LinkedHashMap<>();
        words.put("run", run);
        words.put("name", name(run, node));
        words.put("lifetime", lowerCase(container.lifetime()));
        words.put("settings", fingerprint());
        return withSettings(words, SCRIPT);
    }

    /** The script, after its own variables and those that image.sh needs. */
    private String withSettings(Map<String, String> own, String script) {
        Map<String, String> words = new LinkedHashMap<>(own);
        words.put("image", Shell.quote(container.image().orElse("")));
        words.put("archive", container.archive().map(Shell::path).orElse(""));
        words.put("pull", lowerCase(container.pull()));
        words.put("gpus", lowerCase(container.gpus()));
        words.put(
                "server",
                Shell.quote(
                        container.registry().flatMap(Container.Login::server).orElseGet(this::registryOfImage)));
        words.put(
                "username",
                Shell.quote(container.registry().map(Container.Login::username).orElse("")));
        words.put(
                "password_file",
                container
                        .registry()
                        .map(registry -> Shell.path(registry.passwordFile()))
                        .orElse(""));
        words.put("engines", "(" + Shell.join(engines()) + ")");
        words.put("prefixes", "(" + Shell.join(prefixes()) + ")");
        words.put("required_paths", "(" + String.join(" ", requiredPaths()) + ")");
        words.put("options", "(" + String.join(" ", options()) + ")");
        return ENGINE
                + words.entrySet().stream()
                        .map(word -> word.getKey() + "=" + word.getValue() + "\n")
                        .collect(joining())
                + IMAGE
                + script;
    }

    /** Every way in which the engine may have been run. */
    List<String> clients() {
        return engines().stream()
                .flatMap(engine -> prefixes().stream().map(prefix -> (prefix + " " + engine).strip()))
                .toList();
    }

    /** The arguments of the engine's {@code run} that are the same for every engine, as shell words. */
    List<String> options() {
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
        devices().forEach(device -> option.accept("--device", device));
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

    /** Named nodes of the local back end share one engine, so the node is part of a made-up name. */
    private String name(String run, String node) {
        String owner = container.lifetime() == Container.Lifetime.PERSISTENT ? "\"$UID\"-" + fingerprint() : run;
        return container.name().orElse("cvs-" + owner + "-" + LabelText.slug(node));
    }

    /** Tells whether a container that is already there was made like this one. */
    private String fingerprint() {
        List<Object> settings = List.of(
                container.image().orElse(""),
                container.archive().orElse(""),
                container.gpus().name(),
                options());
        return Hashing.sha256()
                .hashString(settings.toString(), UTF_8)
                .toString()
                .substring(0, 12);
    }

    private List<String> devices() {
        Set<String> devices = new LinkedHashSet<>(
                container.gpus() == Container.Gpus.AMD ? List.of("/dev/kfd", "/dev/dri") : List.of());
        devices.addAll(withPreset(container.rdma(), "/dev/infiniband", container.devices()));
        return List.copyOf(devices);
    }

    private List<String> requiredPaths() {
        return Stream.concat(devices().stream(), container.volumes().stream())
                .map(mount -> mount.replaceFirst(":.*", ""))
                .filter(source -> source.startsWith("/") || source.startsWith("~"))
                .map(Shell::path)
                .toList();
    }

    private List<String> engines() {
        return container.engine().map(List::of).orElse(List.of(Container.Engine.values())).stream()
                .map(ContainerStartScript::lowerCase)
                .toList();
    }

    private List<String> prefixes() {
        return container.sudo().map(sudo -> List.of(sudo ? "sudo -n" : "")).orElse(List.of("", "sudo -n"));
    }

    /** As the engines see it, the part before the first slash is a registry if it looks like a host. */
    private String registryOfImage() {
        Matcher host = Pattern.compile("(localhost|[^/]*[.:][^/]*)/")
                .matcher(container.image().orElse(""));
        return host.lookingAt() ? host.group(1) : "docker.io";
    }

    private static List<String> withPreset(boolean applies, String preset, List<String> own) {
        return Stream.concat(applies ? Stream.of(preset) : Stream.empty(), own.stream())
                .distinct()
                .toList();
    }

    private static String lowerCase(Enum<?> constant) {
        return Ascii.toLowerCase(constant.name()).replace('_', '-');
    }
}
