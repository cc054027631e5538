package dev.cvs.internal.container;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.cluster.Container;
import dev.cvs.internal.shared.Bundled;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An engine with no daemon. The image is unpacked once on each node, and every command enters it anew, as the same user and
 * with the node's network, processes and devices. A mounted image would vanish under a process that outlives its command.
 */
abstract class ImageRunner implements ContainerEngine {
    private static final String ENTRY = Bundled.script(ImageRunner.class, "image-runner-entry.sh");
    private static final String LIFECYCLE = Bundled.script(ImageRunner.class, "image-runner.sh");

    /** Why it cannot read this image or archive. */
    abstract Optional<String> refusalOfSource(String source, boolean isFile);

    @Override
    public List<EngineClient> clients(Container container) {
        return List.of(new EngineClient(this, List.of(name())));
    }

    @Override
    public Optional<String> refusal(Container container) {
        Map<String, Boolean> beyondIt = ImmutableMap.<String, Boolean>builder()
                .put("lifetime 'attach'", container.lifetime() == Container.Lifetime.ATTACH)
                .put("sudo", container.sudo().orElse(false))
                .put("user", container.user().isPresent())
                .put("privileged", container.privileged())
                .put("cap_add", !container.capAdd().isEmpty())
                .put("security_opt", !container.securityOpt().isEmpty())
                .put("group_add", !container.groupAdd().isEmpty())
                .put("ulimits", !container.ulimits().isEmpty())
                .put("shm_size", container.shmSize().isPresent())
                .put("network other than host", !container.network().equals("host"))
                .put("ipc other than host", !container.ipc().orElse("host").equals("host"))
                .put(
                        "devices under another name",
                        container.devices().stream().anyMatch(device -> !device.matches("(/[^:]*)(:\\1)?")))
                .put(
                        "volumes that have a name, or options other than ro and rw",
                        container.volumes().stream().anyMatch(volume -> !volume.matches("[/~][^:]*(:[^:]*(:r[ow])?)?")))
                .put("pull 'never' without a file", container.pull() == Container.Pull.NEVER && !isFile(container))
                .buildOrThrow();
        return Maps.filterValues(beyondIt, asked -> asked).keySet().stream()
                .findFirst()
                .map(key -> key + " cannot be honoured by " + name())
                .or(() -> refusalOfSource(source(container), isFile(container)));
    }

    @Override
    public String lifecycle(Container container) {
        List<String> mounts = new ArrayList<>();
        Stream.concat(ContainerStartScript.devices(container).stream(), container.volumes().stream())
                .forEach(mount -> {
                    List<String> parts = Splitter.on(':').splitToList(mount);
                    mounts.add(Shell.path(parts.get(0)) + " " + Shell.path(parts.get(Math.min(1, parts.size() - 1)))
                            + " " + Iterables.get(parts, 2, "rw"));
                });
        String source = isFile(container)
                ? "source_file=" + Shell.path(source(container)) + " source_uri="
                : "source_file= source_uri=" + Shell.quote(uri(source(container)));
        return source + "\nmounts=(" + String.join(" ", mounts) + ") options=(" + Shell.join(container.extraArgs())
                + ")\n" + ENTRY + LIFECYCLE + Bundled.script(ImageRunner.class, name() + ".sh");
    }

    @Override
    public String entry() {
        return ENTRY;
    }

    @Override
    public boolean runsAsChild() {
        return true;
    }

    /** Where it pulls an image of this name from. */
    String uri(String image) {
        return image.contains("://") ? image : "docker://" + image;
    }

    private static String source(Container container) {
        return container.archive().or(container::image).orElse("");
    }

    private static boolean isFile(Container container) {
        return container.archive().isPresent() || source(container).matches("[/~].*|.*\\.(sif|sqsh)");
    }
}
