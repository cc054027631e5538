package dev.cvs.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ConfigException;
import dev.cvs.Help;
import dev.cvs.Plugins;
import dev.cvs.Secret;
import dev.cvs.Shell;
import dev.cvs.internal.config.ClusterFile;
import dev.cvs.internal.shared.ConfigChecks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.immutables.value.Value;

/** The nodes and how to reach them: the content of a cluster file. */
@Value.Immutable
public interface Cluster {
    /** What to do about a host key that no {@code known_hosts} file lists. A changed key is always refused. */
    enum HostKeys {
        /** Refuse it. */
        STRICT,
        /** Accept it and add it to the file. */
        ACCEPT_NEW
    }

    /** The name of the back end. */
    @Help("The back end.")
    @Value.Default
    default String orchestrator() {
        return "ssh";
    }

    /** In order; the first is the head. */
    @Help("A host list, or a list of host lists and nodes. The first node is the head.")
    List<Node> nodes();

    /** The login name. */
    @Help("The login name. Default: from the SSH configuration, else your own.")
    Optional<String> user();

    /** The SSH port. */
    @Help("The SSH port. Default: from the SSH configuration, else 22.")
    OptionalInt port();

    /** A private key on the runner. */
    @Help("A private key file. Default: ssh-agent and the keys that ssh would try.")
    Optional<Path> key();

    /** The passphrase of an encrypted key. */
    @Help("The passphrase of an encrypted key.")
    Optional<Secret> passphrase();

    /** The login password. */
    @Help("The login password.")
    Optional<Secret> password();

    /** The file of trusted host keys. */
    @Help("The file of trusted host keys. Default: the files that ssh would read.")
    Optional<Path> knownHosts();

    /** What to do about an unknown host key. */
    @Help("What to do about an unknown host key. Default: from the SSH configuration, else strict.")
    Optional<HostKeys> hostKeys();

    /** The OpenSSH client configuration to read instead of the user's and the system's. */
    @Help("An OpenSSH configuration file. Default: ~/.ssh/config, then /etc/ssh/ssh_config.")
    Optional<Path> sshConfig();

    /** Jump hosts, as in {@code ssh -J}. */
    @Help("Jump hosts, as for ssh -J: [user@]host[:port], separated by commas.")
    Optional<String> jump();

    /** How long a node may take to answer a new connection, or stay silent on an open one. */
    @Help("How long a node may take to answer before it counts as unreachable.")
    @Value.Default
    default Duration connectTimeout() {
        return Duration.ofSeconds(10);
    }

    /** How long a node that runs a detached process may be out of reach before it is given up. */
    @Help("How long a node may be out of reach during a job before it is given up.")
    @Value.Default
    default Duration reconnectTimeout() {
        return Duration.ofSeconds(30);
    }

    /** The folder on each node under which every user gets a private one. */
    @Help("The folder on each node that holds the work folders.")
    @Value.Default
    default String workDir() {
        return "/tmp";
    }

    /** Variables for every command; see {@link Shell#exports}. */
    @Help("Environment variables for every command.")
    @Value.Redacted
    Map<String, String> env();

    /** The container in which all jobs run, unless a job has its own or asks for the bare host. */
    @Help("The container in which all jobs run.")
    Optional<Container> container();

    /** Values for the {@code {name}} placeholders in ROCm CVS configuration files, such as {@code home-mount-dir}. */
    @Help("Values for the {name} placeholders in ROCm CVS configuration files.")
    Map<String, String> placeholders();

    /** Refuses a cluster that cannot be driven. */
    @Value.Check
    default void check() {
        checkArgument(!nodes().isEmpty(), "nodes must list at least one node");
        Set<String> seen = new HashSet<>();
        nodes().forEach(node -> checkArgument(seen.add(node.name()), "nodes lists '%s' twice", node.name()));
        port().ifPresent(port -> ConfigChecks.port("port", port));
        user().ifPresent(ConfigChecks::user);
        env().keySet().forEach(Shell::checkVariableName);
        ConfigChecks.positive("connect_timeout", connectTimeout());
        ConfigChecks.notTooLong("reconnect_timeout", reconnectTimeout());
        checkArgument(workDir().matches("/.*|~|~/.*"), "work_dir must start with / or ~/");
    }

    /** This machine alone, as the node {@code localhost}. */
    static Cluster local() {
        return builder().orchestrator("local").addNodes(Node.named("localhost")).build();
    }

    /** The cluster where there is no cluster file: the current Slurm allocation, else this machine. */
    static Cluster current() {
        return current(Plugins.load());
    }

    /** The first cluster that one of these back ends offers, else this machine. */
    static Cluster current(Plugins plugins) {
        return plugins.backEnds().stream()
                .flatMap(backEnd -> backEnd.currentCluster().stream())
                .findFirst()
                .orElseGet(Cluster::local);
    }

    /**
     * Reads a cluster file in YAML or JSON: ours, or one of ROCm CVS.
     *
     * @throws ConfigException with every problem of the file
     */
    static Cluster read(Path file) {
        return read(file, Plugins.load());
    }

    /** Reads a cluster file whose back end is one of these plug-ins. */
    static Cluster read(Path file, Plugins plugins) {
        return ClusterFile.read(file, plugins);
    }

    /**
     * Reads the text of a cluster file. Files that it names are sought from the current folder.
     *
     * @throws ConfigException with every problem of the text
     */
    static Cluster parse(String text) {
        return parse(text, Plugins.load());
    }

    /** Reads the text of a cluster file whose back end is one of these plug-ins. */
    static Cluster parse(String text, Plugins plugins) {
        return ClusterFile.parse(text, plugins);
    }

    /** A builder that starts from this cluster. */
    default Builder toBuilder() {
        return new Builder().from(this);
    }

    /** Starts a cluster with no nodes. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link Cluster}. */
    final class Builder extends ImmutableCluster.Builder {}
}
