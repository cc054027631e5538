package dev.cvs.internal.config;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.cvs.cluster.Container;
import dev.cvs.internal.shared.Suggestions;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.SourceLocation;
import dev.cvs.internal.tree.Tree;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Rewrites ROCm CVS's {@code container} block into ours, with its defaults for devices, capabilities and variables.
 *
 * <p>Three of its defaults are not carried over: {@code privileged} and {@code SYS_ADMIN}, which must be asked for, and
 * the mount of the user's {@code .ssh} folder.
 */
final class RocmContainer {
    private static final ImmutableMap<String, String> LIFETIMES =
            ImmutableMap.of("no_launch", "attach", "per_run", "per-run", "persistent", "persistent");
    private static final ImmutableMap<String, String> DEFAULTS =
            ImmutableMap.of("gpus", "amd", "rdma", "true", "ipc", "host", "env.GPUS", "8", "env.MULTINODE", "true");
    private static final ImmutableMap<String, List<String>> APPENDED = ImmutableMap.of(
            "cap_add",
            List.of("SYS_PTRACE", "IPC_LOCK"),
            "security_opt",
            List.of("seccomp=unconfined", "apparmor=unconfined"));

    private final Problems problems;
    private final BiConsumer<SourceLocation, String> ignored;
    private Tree.Mapping ours;

    private RocmContainer(SourceLocation place, Problems problems, BiConsumer<SourceLocation, String> ignored) {
        this.problems = problems;
        this.ignored = ignored;
        ours = Tree.Mapping.empty(place);
    }

    /**
     * A tree that binds to {@link Container}.
     *
     * @param block with comments and placeholders already dealt with
     * @param ignored hears the path of each key that has no meaning here
     */
    static Tree.Mapping translate(Tree.Mapping block, Problems problems, BiConsumer<SourceLocation, String> ignored) {
        RocmContainer translation = new RocmContainer(block.place(), problems, ignored);
        DEFAULTS.forEach((path, text) -> translation.set(path, new Tree.Scalar(block.place(), text)));
        APPENDED.keySet().forEach(key -> translation.append(key, new Tree.Empty(block.place())));
        block.entries().forEach(translation::topLevel);
        return translation.ours;
    }

    private void topLevel(String key, Tree.Entry entry) {
        Tree value = entry.value();
        switch (key) {
            case "image", "name" -> setUnlessBlank(key, value);
            case "image_tar" -> setUnlessBlank("archive", value);
            case "env" -> entries(value, key).forEach((variable, setting) -> set("env." + variable, setting.value()));
            case "lifetime" -> {
                String lifetime = LIFETIMES.get(textOf(value));
                if (lifetime == null) {
                    problems.add(entry.place(), Suggestions.unknown("lifetime", textOf(value), LIFETIMES.keySet()));
                } else {
                    set(key, new Tree.Scalar(value.place(), lifetime));
                }
            }
            case "runtime" -> entries(value, key).forEach(this::runtime);
            case "enabled", "launch" ->
                problems.add(
                        entry.place(),
                        "ROCm CVS has replaced container." + key + " with lifetime: per_run, persistent or no_launch");
            default -> ignored.accept(entry.place(), "container." + key);
        }
    }

    private void runtime(String key, Tree.Entry entry) {
        switch (key) {
            case "name" -> set("engine", entry.value());
            case "args" -> entries(entry.value(), key).forEach(this::argument);
            default -> ignored.accept(entry.place(), "container.runtime." + key);
        }
    }

    private void argument(String key, Tree.Entry entry) {
        Tree value = entry.value();
        switch (key) {
            case "volumes", "devices", "group_add", "network", "ipc", "privileged", "shm_size" -> set(key, value);
            case "shm-size" -> set("shm_size", value);
            case "cap_add", "security_opt" -> append(key, value);
            case "ulimit" -> pairs(value, "ulimits");
            case "env" -> pairs(value, "env");
            case "registry" ->
                entries(value, key).forEach((field, setting) -> setUnlessBlank("registry." + field, setting.value()));
            default -> ignored.accept(entry.place(), "container.runtime.args." + key);
        }
    }

    /** Takes a mapping, or a list of {@code NAME=VALUE}. */
    private void pairs(Tree value, String under) {
        if (value instanceof Tree.Mapping mapping) {
            mapping.entries().forEach((name, entry) -> set(under + "." + name, entry.value()));
            return;
        }
        for (Tree item : Tree.items(value)) {
            List<String> parts = Splitter.on('=').limit(2).splitToList(textOf(item));
            if (parts.size() == 2) {
                set(under + "." + parts.get(0), new Tree.Scalar(item.place(), parts.get(1)));
            } else {
                problems.add(item.place(), "'" + textOf(item) + "' is not NAME=VALUE");
            }
        }
    }

    private void append(String key, Tree more) {
        Map<String, Tree> items = new LinkedHashMap<>();
        requireNonNull(APPENDED.get(key)).forEach(text -> items.put(text, new Tree.Scalar(more.place(), text)));
        Tree.items(more).forEach(item -> items.put(textOf(item), item));
        set(key, new Tree.Sequence(more.place(), List.copyOf(items.values())));
    }

    private void setUnlessBlank(String path, Tree value) {
        if (!value.isBlank()) {
            set(path, value);
        }
    }

    private void set(String path, Tree value) {
        ours = ours.withPath(path, value);
    }

    private Map<String, Tree.Entry> entries(Tree value, String name) {
        return new Binder(problems, Path.of(""))
                .mapping(value, name)
                .map(Tree.Mapping::entries)
                .orElse(Map.of());
    }

    private static String textOf(Tree tree) {
        return tree instanceof Tree.Scalar scalar ? scalar.text() : tree.kind();
    }
}
