package dev.cvs.internal.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import dev.cvs.Shell;
import dev.cvs.cluster.Container;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.internal.shared.LabelText;
import dev.cvs.internal.shared.Scalars;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns a {@link Container} into the scripts that make and remove it on a node, with whichever engine works there. */
public final class ContainerStartScript {
    private static final String SHARED = Bundled.script(ContainerStartScript.class, "engines.sh");
    private static final String BRING_UP = Bundled.script(ContainerStartScript.class, "bring-up.sh");

    private final Container container;

    ContainerStartScript(Container container) {
        this.container = container;
    }

    /** Why no engine that the container allows can run it. */
    public static Optional<String> refusal(Container container) {
        List<String> refusals = EngineClient.engines(container).stream()
                .flatMap(engine -> engine.refusal(container).stream())
                .toList();
        return EngineClient.candidates(container).isEmpty()
                ? Optional.of(String.join("; ", refusals))
                : Optional.empty();
    }

    /** See {@link Container#runOnceScript}. */
    public static String runOnce(Container container, List<String> command) {
        return new ContainerStartScript(container).settings(EngineClient.candidates(container)) + "command=("
                + Shell.join(command) + ")\nfind_client\nrun_once \"$@\"\n";
    }

    /** Those of the presets, and the container's own. */
    static List<String> devices(Container container) {
        return Stream.of(
                        container.gpus() == Container.Gpus.AMD ? List.of("/dev/kfd", "/dev/dri") : List.<String>of(),
                        container.rdma() ? List.of("/dev/infiniband") : List.<String>of(),
                        container.devices())
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    String bringUp(String run, String node) {
        return settings(EngineClient.candidates(container)) + identity(run, node) + BRING_UP;
    }

    /** With several clients it is not known which made the container, so one that does not work is passed over. */
    String removal(String run, String node, List<EngineClient> clients) {
        return settings(clients) + identity(run, node)
                + "for words in \"${clients[@]}\"; do\n"
                + "use_client \"$words\"; if [ ${#clients[@]} -eq 1 ] || usable; then remove || exit; fi\ndone\n";
    }

    private String identity(String run, String node) {
        return "run=" + run + " name=" + name(run, node) + " lifetime=" + Scalars.format(container.lifetime())
                + " settings=" + fingerprint() + " root=${CVS_WORK_DIR%/*/*/work}\n";
    }

    private String settings(List<EngineClient> clients) {
        Optional<Container.Login> login = container.registry();
        Map<String, String> words = new LinkedHashMap<>();
        words.put("image", Shell.quote(container.image().orElse("")));
        words.put("archive", container.archive().map(Shell::path).orElse(""));
        words.put("pull", Scalars.format(container.pull()));
        words.put("gpus", Scalars.format(container.gpus()));
        words.put("locks_memory", container.rdma() && !container.ulimits().containsKey("memlock") ? "yes" : "");
        words.put("user", Shell.quote(container.user().orElse("")));
        words.put("server", Shell.quote(login.flatMap(Container.Login::server).orElseGet(this::registryOfImage)));
        words.put("username", Shell.quote(login.map(Container.Login::username).orElse("")));
        words.put(
                "password_file",
                login.map(registry -> Shell.path(registry.passwordFile())).orElse(""));
        words.put("clients", "(" + Shell.join(Lists.transform(clients, EngineClient::toString)) + ")");
        words.put("required_paths", "(" + String.join(" ", requiredPaths()) + ")");
        StringBuilder script = new StringBuilder();
        words.forEach((variable, word) -> script.append(variable + "=" + word + "\n"));
        Map<String, ContainerEngine> engines = new LinkedHashMap<>();
        clients.forEach(client -> engines.putIfAbsent(client.engine().name(), client.engine()));
        engines.forEach(
                (name, engine) -> script.append("load_" + name + "() {\n" + engine.lifecycle(container) + "}\n"));
        return script + SHARED;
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
                DockerLike.options(container));
        return Hashing.sha256()
                .hashString(settings.toString(), UTF_8)
                .toString()
                .substring(0, 12);
    }

    private List<String> requiredPaths() {
        return Stream.concat(devices(container).stream(), container.volumes().stream())
                .map(mount -> mount.replaceFirst(":.*", ""))
                .filter(source -> source.startsWith("/") || source.startsWith("~"))
                .map(Shell::path)
                .toList();
    }

    /** As the engines see it, the part before the first slash is a registry if it looks like a host. */
    private String registryOfImage() {
        Matcher host = Pattern.compile("(?:\\w+://)?(?:[^/#@]*@)?(localhost|[^/#]*[.:][^/#]*)[/#]")
                .matcher(container.image().orElse(""));
        return host.lookingAt() ? host.group(1) : "docker.io";
    }
}
