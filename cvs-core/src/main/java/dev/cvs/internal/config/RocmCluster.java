package dev.cvs.internal.config;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.cvs.cluster.Cluster;
import dev.cvs.internal.shared.ConfigType;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.SourceLocation;
import dev.cvs.internal.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** Rewrites a ROCm CVS cluster file into ours. Our own keys, such as {@code port} and {@code jump}, may be added to it. */
final class RocmCluster {

    private static final ImmutableMap<String, String> RENAMED = ImmutableMap.of(
            "username", "user",
            "priv_key_file", "key",
            "env_vars", "env",
            "home_mount_dir_name", "placeholders.home-mount-dir",
            "node_dir_name", "placeholders.node-dir-name");
    /** Read together with another key, or only about switches and management controllers, which no job here drives. */
    private static final ImmutableSet<String> READ_APART =
            ImmutableSet.of("node_dict", "head_node_dict", "orchestrator", "container", "racks", "rack_groups");

    private final Tree.Mapping root;
    private final Problems problems;
    private final Binder binder;

    private RocmCluster(Tree.Mapping root, Problems problems, Binder binder) {
        this.root = root;
        this.problems = problems;
        this.binder = binder;
    }

    static boolean recognizes(Tree.Mapping root) {
        return root.get("node_dict").isPresent();
    }

    static Tree.Mapping translate(Tree.Mapping file, Problems problems, Binder binder) {
        Tree.Mapping root = (Tree.Mapping)
                RocmTrees.withPlaceholders(RocmTrees.withoutComments(file), Map.of("user-id", RocmTrees.localUser()));
        RocmTrees.noteUnfilled(root, "the file", problems);
        // Whatever else could be said of a template would only repeat this.
        problems.throwIfAny();
        return new RocmCluster(root, problems, binder).translate();
    }

    private Tree.Mapping translate() {
        Set<String> ownKeys = new ConfigType(Cluster.class).keys().keySet();
        Tree.Mapping ours = Tree.Mapping.empty(root.place());
        for (Map.Entry<String, Tree.Entry> entry : root.entries().entrySet()) {
            String key = entry.getKey();
            if (READ_APART.contains(key) || entry.getValue().value().isBlank()) {
                continue;
            }
            if (RENAMED.containsKey(key) || ownKeys.contains(key)) {
                ours = ours.withPath(
                        RENAMED.getOrDefault(key, key), entry.getValue().value());
            } else {
                ignore(entry.getValue().place(), key);
            }
        }
        ours = ours.with("nodes", new Tree.Sequence(root.placeOf("node_dict"), headFirst(nodes())));
        String backEnd = Ascii.toLowerCase(text(root, "orchestrator").orElse("baremetal"));
        if (backEnd.equals("container")) {
            Optional<Tree.Mapping> block = binder.mapping(
                    root.get("container").orElse(new Tree.Empty(root.placeOf("orchestrator"))), "container");
            return block.isEmpty()
                    ? ours
                    : ours.with("container", RocmContainer.translate(block.get(), problems, RocmCluster::ignore));
        }
        if (root.get("container").isPresent()) {
            LoggerFactory.getLogger(RocmCluster.class)
                    .warn(
                            "{}: 'container' is not used, since orchestrator is not 'container'",
                            root.placeOf("container"));
        }
        return backEnd.equals("baremetal")
                ? ours
                : ours.with("orchestrator", new Tree.Scalar(root.placeOf("orchestrator"), backEnd));
    }

    /** The nodes are the keys of a mapping, or the {@code mgmt_ip} of each item of a list. */
    private List<Tree.Mapping> nodes() {
        Tree given = root.get("node_dict").orElseThrow();
        List<Tree.Mapping> nodes = new ArrayList<>();
        if (given instanceof Tree.Mapping byAddress) {
            byAddress
                    .entries()
                    .forEach((address, entry) -> binder.mapping(entry.value(), address)
                            .ifPresent(details -> nodes.add(node(new Tree.Scalar(entry.place(), address), details))));
            return nodes;
        }
        for (Tree item : Tree.items(given)) {
            binder.mapping(item, "an item of node_dict")
                    .ifPresent(details -> details.get("mgmt_ip")
                            .ifPresentOrElse(
                                    address -> nodes.add(node(address, details)),
                                    () -> problems.add(item.place(), "an item of node_dict needs the key 'mgmt_ip'")));
        }
        return nodes;
    }

    private Tree.Mapping node(Tree address, Tree.Mapping details) {
        Tree.Mapping node = Tree.Mapping.empty(address.place()).with("name", address);
        for (Map.Entry<String, Tree.Entry> entry : details.entries().entrySet()) {
            Tree value = entry.getValue().value();
            switch (entry.getKey()) {
                case "vpc_ip" ->
                    node = value.isBlank() || text(details, "vpc_ip").equals(Optional.of("NA"))
                            ? node
                            : node.with("peer_address", value);
                case "rack_id" -> node = node.with("rack", value);
                case "address", "port", "user" -> node = node.with(entry.getKey(), value);
                case "mgmt_ip", "bmc_ip" -> {}
                default -> ignore(entry.getValue().place(), "node_dict." + entry.getKey());
            }
        }
        return node;
    }

    private List<Tree> headFirst(List<Tree.Mapping> nodes) {
        List<Tree> ordered = new ArrayList<>(nodes);
        root.get("head_node_dict")
                .flatMap(head -> binder.mapping(head, "head_node_dict"))
                .ifPresent(head -> text(head, "mgmt_ip")
                        .filter(name -> !name.isEmpty())
                        .ifPresent(name -> {
                            Optional<Tree.Mapping> node = nodes.stream()
                                    .filter(candidate -> text(candidate, "name").equals(Optional.of(name)))
                                    .findFirst();
                            if (node.isPresent()) {
                                ordered.remove(node.get());
                                ordered.add(0, node.get());
                            } else {
                                problems.add(head.placeOf("mgmt_ip"), "the head node " + name + " is not in node_dict");
                            }
                        }));
        return ordered;
    }

    private static void ignore(SourceLocation place, String key) {
        LoggerFactory.getLogger(RocmCluster.class).warn("{}: '{}' has no meaning here and is ignored", place, key);
    }

    private static Optional<String> text(Tree.Mapping mapping, String key) {
        return mapping.get(key).orElse(null) instanceof Tree.Scalar scalar
                ? Optional.of(scalar.text())
                : Optional.empty();
    }
}
