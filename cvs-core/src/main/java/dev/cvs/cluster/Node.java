package dev.cvs.cluster;

import dev.cvs.Help;
import dev.cvs.internal.shared.ConfigChecks;
import dev.cvs.internal.shared.HostList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/** One machine. Whatever is not set here comes from the {@link Cluster}. */
@Value.Immutable
public interface Node {
    /** What results call it. */
    @Help("The node's name in results; a host list gives several nodes.")
    String name();

    /** Where the runner connects; by default the name. */
    @Help("Where the runner connects. Default: the name.")
    @Value.Default
    default String address() {
        return name();
    }

    /** Where other nodes connect; by default the address. */
    @Help("Where other nodes connect. Default: the address.")
    @Value.Default
    default String peerAddress() {
        return address();
    }

    /** The SSH port. */
    @Help("The SSH port.")
    OptionalInt port();

    /** The login name. */
    @Help("The login name.")
    Optional<String> user();

    /** The rack that holds it. */
    @Help("The rack that holds the node.")
    Optional<String> rack();

    /** Names and addresses end up in paths, host files and arguments, so only plain ones are allowed. */
    @Value.Check
    default void check() {
        ConfigChecks.host("name", name());
        ConfigChecks.host("address", address());
        ConfigChecks.host("peer_address", peerAddress());
        port().ifPresent(port -> ConfigChecks.port("port", port));
        user().ifPresent(ConfigChecks::user);
    }

    /** A node that is reached by its name. */
    static Node named(String name) {
        return builder().name(name).build();
    }

    /** The nodes of a host list, such as {@code gpu[01-04]}. */
    static List<Node> list(String hostList) {
        return HostList.expand(hostList).stream().map(Node::named).toList();
    }

    /** The names of the nodes, in order. */
    static List<String> names(Collection<Node> nodes) {
        return nodes.stream().map(Node::name).toList();
    }

    /** Starts an empty node. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link Node}. */
    final class Builder extends ImmutableNode.Builder {}
}
