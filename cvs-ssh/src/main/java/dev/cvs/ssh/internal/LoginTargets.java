package dev.cvs.ssh.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.net.HostAndPort;
import com.google.common.primitives.Ints;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out each node's {@link LoginTarget}. The node's own keys come first, then the cluster's, then the SSH configuration. */
final class LoginTargets {
    private static final int MAX_JUMPS = 8;
    private static final Pattern JUMP = Pattern.compile("(?:ssh://)?(?:(.+)@)?([^@\\s-][^@\\s]*)");
    private static final Pattern TOKEN = Pattern.compile("%(.)|\\$\\{(\\w+)}");
    private static final ImmutableList<String> DEFAULT_KEYS = ImmutableList.of("id_ed25519", "id_ecdsa", "id_rsa");

    private final Cluster cluster;
    private final LocalAccount account;
    private final SshConfig config;
    private final Map<String, LoginTarget> jumps = new HashMap<>();

    LoginTargets(Cluster cluster, LocalAccount account) {
        this.cluster = cluster;
        this.account = account;
        config = SshConfig.read(cluster.sshConfig(), account);
    }

    LoginTarget of(Node node) {
        return resolve(
                node.address(),
                node.user().or(cluster::user),
                node.port().isPresent() ? node.port() : cluster.port(),
                cluster.jump(),
                0);
    }

    private LoginTarget resolve(
            String alias, Optional<String> givenUser, OptionalInt givenPort, Optional<String> givenJump, int depth) {
        if (depth > MAX_JUMPS) {
            throw new ConfigException(
                    "the jump hosts of " + alias + " form a loop; exclude the jump host from the ProxyJump rule");
        }
        SshOptions options = config.optionsFor(alias, givenUser);
        String host = options.first("hostname").orElse(alias).replace("%h", alias);
        String user = givenUser.or(() -> options.first("user")).orElse(account.name());
        int port = givenPort.orElseGet(
                () -> options.first("port").map(text -> port(text, alias)).orElse(LoginTarget.DEFAULT_PORT));
        Map<String, String> tokens = Map.of(
                "%",
                "%",
                "h",
                host,
                "n",
                alias,
                "p",
                Integer.toString(port),
                "r",
                user,
                "u",
                account.name(),
                "d",
                account.home().toString());
        Function<String, Path> path = text -> account.expandHome(expand(text, tokens));

        List<Path> configured = options.all("identityfile").stream()
                .filter(LoginTargets::isSet)
                .map(path)
                .toList();
        List<Path> usual = configured.isEmpty()
                ? DEFAULT_KEYS.stream()
                        .map(account.home().resolve(".ssh")::resolve)
                        .toList()
                : configured;
        // A jump host may well want another key than the nodes do.
        boolean onlyClusterKey = cluster.key().isPresent() && depth == 0;
        List<Path> identities = Stream.concat(cluster.key().stream(), onlyClusterKey ? Stream.empty() : usual.stream())
                .distinct()
                .toList();

        Optional<String> jump = givenJump.or(() -> options.first("proxyjump").map(text -> expand(text, tokens)));
        Optional<String> proxyCommand = jump.isPresent()
                ? Optional.empty()
                : options.first("proxycommand").filter(LoginTargets::isSet);
        return new LoginTarget(
                host,
                port,
                user,
                options.first("hostkeyalias"),
                cluster.knownHosts().map(List::of).orElseGet(() -> knownHosts(options, path)),
                cluster.hostKeys()
                        .map(policy -> policy == Cluster.HostKeys.ACCEPT_NEW)
                        .orElseGet(() -> options.is("stricthostkeychecking", "accept-new", "no", "off", "false")),
                identities,
                options.all("certificatefile").stream().map(path).toList(),
                onlyClusterKey || options.is("identitiesonly", "yes", "true"),
                agentSocket(options, path),
                jump.filter(LoginTargets::isSet).map(hops -> jumpHost(hops, depth + 1)),
                proxyCommand.map(command -> TOKEN.matcher(command)
                        .replaceAll(token -> Matcher.quoteReplacement(
                                tokens.getOrDefault(Strings.nullToEmpty(token.group(1)), token.group())))));
    }

    /** The last host of the list is the one next to the node, and it is reached through those before it. */
    private LoginTarget jumpHost(String hops, int depth) {
        LoginTarget known = jumps.get(hops);
        if (known != null) {
            return known;
        }
        int comma = hops.lastIndexOf(',');
        Matcher hop = JUMP.matcher(hops.substring(comma + 1).strip());
        HostAndPort address;
        try {
            checkArgument(hop.matches());
            address = HostAndPort.fromString(hop.group(2));
        } catch (IllegalArgumentException e) {
            throw new ConfigException("jump host '" + hops + "' is not of the form [user@]host[:port]");
        }
        LoginTarget target = resolve(
                address.getHost(),
                Optional.ofNullable(hop.group(1)),
                address.hasPort() ? OptionalInt.of(address.getPort()) : OptionalInt.empty(),
                comma < 0 ? Optional.empty() : Optional.of(hops.substring(0, comma)),
                depth);
        jumps.put(hops, target);
        return target;
    }

    private List<Path> knownHosts(SshOptions options, Function<String, Path> path) {
        List<String> own =
                options.words("userknownhostsfile").orElse(List.of("~/.ssh/known_hosts", "~/.ssh/known_hosts2"));
        List<String> system = options.words("globalknownhostsfile")
                .orElse(List.of(
                        account.systemFolder().resolve("ssh_known_hosts").toString()));
        return Stream.concat(own.stream(), system.stream())
                .map(file -> isSet(file) ? file : "/dev/null")
                .map(path)
                .toList();
    }

    private Optional<String> agentSocket(SshOptions options, Function<String, Path> path) {
        String setting = options.first("identityagent").orElse("SSH_AUTH_SOCK");
        if (setting.matches("SSH_AUTH_SOCK|\\$\\w+")) {
            return Optional.ofNullable(Strings.emptyToNull(account.env().get(setting.replace("$", ""))));
        }
        return isSet(setting) ? Optional.of(path.apply(setting).toString()) : Optional.empty();
    }

    private String expand(String text, Map<String, String> tokens) {
        return TOKEN.matcher(text)
                .replaceAll(token -> Matcher.quoteReplacement(
                        token.group(1) != null
                                ? tokens.getOrDefault(token.group(1), token.group())
                                : account.env().getOrDefault(token.group(2), "")));
    }

    private static boolean isSet(String value) {
        return !value.equalsIgnoreCase("none");
    }

    private static int port(String text, String alias) {
        Integer port = Ints.tryParse(text);
        if (port == null || port < 1 || port > 65535) {
            throw new ConfigException("the SSH configuration gives " + alias + " the port '" + text + "'");
        }
        return port;
    }
}
