package dev.cvs.internal.config;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.backend.OrchestratorProvider;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.tree.Problems;
import dev.cvs.internal.tree.SourceLocation;
import dev.cvs.internal.tree.Tree;
import dev.cvs.internal.tree.TreeParser;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads a cluster file. */
public final class ClusterFile {
    private ClusterFile() {}

    /** See {@link Cluster#read}. */
    public static Cluster read(Path file, Plugins plugins) {
        return parse(file, TreeParser.text(file), plugins);
    }

    /** See {@link Cluster#parse}. */
    public static Cluster parse(String text, Plugins plugins) {
        Path name = Path.of("cluster");
        return parse(name, TreeParser.text(name, text), plugins);
    }

    private static Cluster parse(Path file, String text, Plugins plugins) {
        Problems problems = new Problems();
        Binder binder = Binder.forFile(file, problems);
        Tree given = HostFile.recognizes(text)
                ? inAllocation(HostFile.read(file, text, problems), plugins)
                : TreeParser.parse(file, text, problems);
        if (given instanceof Tree.Mapping keys && keys.get("jobs").isPresent()) {
            throw new ConfigException(file + " is a suite, not a cluster file; give it without --cluster");
        }
        return problems.resolve(binder.mapping(given, "a cluster file")
                .map(root -> RocmCluster.recognizes(root) ? RocmCluster.translate(root, problems, binder) : root)
                .map(root -> withNodesExpanded(withGivenNodes(root, plugins, problems), problems))
                .flatMap(root -> binder.bind(root, Cluster.class, "a cluster file")));
    }

    /** Hosts of the current allocation are reached as the allocation is, since a site may not allow SSH to them. */
    private static Tree.Mapping inAllocation(Tree.Mapping hosts, Plugins plugins) {
        List<String> names = Tree.items(hosts.get("nodes").orElseThrow()).stream()
                .map(host -> ((Tree.Scalar) host).text())
                .toList();
        return plugins.backEnds().stream()
                .flatMap(backEnd -> backEnd.currentCluster().stream())
                .filter(current -> Set.copyOf(Node.names(current.nodes())).containsAll(names))
                .findFirst()
                .map(current -> hosts.with("orchestrator", new Tree.Scalar(hosts.place(), current.orchestrator())))
                .orElse(hosts);
    }

    /** Checks the back end's name and, if the file lists no nodes, takes those that the back end was given. */
    private static Tree.Mapping withGivenNodes(Tree.Mapping root, Plugins plugins, Problems problems) {
        if (!(root.get("orchestrator").orElse(null) instanceof Tree.Scalar name)) {
            return root;
        }
        return problems.attempt(name.place(), () -> plugins.backEnd(name.text()))
                .filter(backEnd -> root.get("nodes").isEmpty())
                .flatMap(backEnd -> givenNodes(backEnd, name.place()))
                .map(given ->
                        root.with("nodes", new Tree.Scalar(name.place(), HostList.fold(Node.names(given.nodes())))))
                .orElse(root);
    }

    private static Optional<Cluster> givenNodes(OrchestratorProvider backEnd, SourceLocation place) {
        Optional<Cluster> given = backEnd.currentCluster();
        if (given.isEmpty()) {
            backEnd.whyNoCurrentCluster().ifPresent(why -> {
                throw new ConfigException(place + ": " + why);
            });
        }
        return given;
    }

    /** Rewrites every host list, bare or as the name of an entry, into one entry for each node. */
    private static Tree.Mapping withNodesExpanded(Tree.Mapping root, Problems problems) {
        Optional<Tree> given = root.get("nodes");
        if (given.isEmpty()) {
            return root;
        }
        List<Tree> nodes = new ArrayList<>();
        for (Tree item : Tree.items(given.get())) {
            Tree.Mapping entry = item instanceof Tree.Mapping mapping
                    ? mapping
                    : Tree.Mapping.empty(item.place()).with("name", item);
            if (entry.get("name").orElse(null) instanceof Tree.Scalar list) {
                // A stand-in name lets the entry's other keys be checked too.
                List<String> names = problems.attempt(list.place(), () -> HostList.expand(list.text()))
                        .orElse(List.of("invalid" + nodes.size()));
                if (names.size() > 1
                        && (entry.get("address").isPresent()
                                || entry.get("peer_address").isPresent())) {
                    problems.add(
                            list.place(), "'" + list.text() + "' names several nodes, which cannot share an address");
                }
                names.forEach(name -> nodes.add(entry.with("name", new Tree.Scalar(list.place(), name))));
            } else {
                nodes.add(entry);
            }
            if (nodes.size() > HostList.MAX_HOSTS) {
                throw new ConfigException(item.place() + ": more than " + HostList.MAX_HOSTS + " nodes");
            }
        }
        return root.with("nodes", new Tree.Sequence(root.placeOf("nodes"), nodes));
    }
}
