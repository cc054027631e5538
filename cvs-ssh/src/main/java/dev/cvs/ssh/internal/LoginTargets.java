package dev.cvs.ssh.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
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

    private static final ImmutableList<String> DEFAULT_KEYS = ImmutableList.of("id_ed25519", "id_ecdsa", "id_rsa");

    /** They bear on where a connection goes. */
    private static final ImmutableList<String> NOT_HONOURED =
            ImmutableList.of("BindInterface", "ProxyUseFdpass", "RefuseConnection");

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
        SshOptions options = config.optionsFor(alias, givenUser, givenPort);
        for (String keyword : NOT_HONOURED) {
            if (options.first(Ascii.toLowerCase(keyword))
                    .filter(value -> !value.matches("(?i)no|false|none"))
                    .isPresent()) {
                throw new ConfigException("the SSH configuration has " + keyword + " for " + alias
                        + ", which CVS cannot honour; give the cluster an ssh_config without it");
            }
        }
        String host = options.first("hostname").orElse(alias).replace("%h", alias);
        String user = givenUser.or(() -> options.first("user")).orElse(account.name());
        int port = givenPort.orElseGet(
                () -> options.first("port").map(text -> port(text, alias)).orElse(LoginTarget.DEFAULT_PORT));
        SshTokens tokens = new SshTokens(
                account,
                Map.of(
                        "h",
                        host,
                        "n",
                        alias,
                        "p",
                        Integer.toString(port),
                        "r",
                        user,
                        "k",
                        options.first("hostkeyalias").orElse(alias)));
        Optional<String> jump =
                givenJump.or(() -> options.first("proxyjump").map(text -> tokens.expand("ProxyJump", text)));
        return new LoginTarget(
                host,
                port,
                user,
                trust(options, tokens),
                means(options, tokens, depth == 0),
                AlgorithmPolicy.of(options),
                jump.filter(LoginTargets::isSet).map(hops -> jumpHost(hops, depth + 1)),
                options.first("proxycommand")
                        .filter(command -> jump.isEmpty() && isSet(command))
                        .map(command -> tokens.expandInCommand("ProxyCommand", command)),
                Ascii.toLowerCase(options.first("addressfamily").orElse("any")),
                options.first("bindaddress"));
    }

    private HostTrust trust(SshOptions options, SshTokens tokens) {
        return new HostTrust(
                options.first("hostkeyalias"),
                cluster.knownHosts().map(List::of).orElseGet(() -> knownHosts(options, tokens)),
                options.words("knownhostscommand").filter(words -> isSet(words.get(0))).orElse(List.of()).stream()
                        .map(word -> tokens.expandExcept(HostKeyCheck.KEY_TOKENS, "KnownHostsCommand", word))
                        .toList(),
                options.first("revokedhostkeys")
                        .filter(LoginTargets::isSet)
                        .map(file -> tokens.path("RevokedHostKeys", file)),
                cluster.hostKeys()
                        .map(policy -> policy == Cluster.HostKeys.ACCEPT_NEW)
                        .orElseGet(() -> options.is("stricthostkeychecking", "accept-new", "no", "off", "false")),
                options.isOn("checkhostip"));
    }

    private LoginMeans means(SshOptions options, SshTokens tokens, boolean isNode) {
        List<String> configured = options.all("identityfile");
        List<Path> usual = configured.isEmpty()
                ? DEFAULT_KEYS.stream()
                        .map(account.home().resolve(".ssh")::resolve)
                        .toList()
                : configured.stream()
                        .filter(LoginTargets::isSet)
                        .map(tokens::pathIfKnown)
                        .toList();
        // A jump host may well want another key than the nodes do.
        boolean onlyClusterKey = cluster.key().isPresent() && isNode;
        return new LoginMeans(
                Stream.concat(cluster.key().stream(), onlyClusterKey ? Stream.empty() : usual.stream())
                        .distinct()
                        .toList(),
                options.all("certificatefile").stream().map(tokens::pathIfKnown).toList(),
                onlyClusterKey || options.isOn("identitiesonly"),
                agentSocket(options, tokens::pathIfKnown),
                LoginMeans.forbiddenBy(options),
                isNode,
                LoginMeans.othersOf(options));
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
            // ssh -G puts brackets around an IPv4 address too.
            address = HostAndPort.fromString(hop.group(2).replaceFirst("^\\[([^:\\]]+)]", "$1"));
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

    private List<Path> knownHosts(SshOptions options, SshTokens tokens) {
        List<String> own =
                options.words("userknownhostsfile").orElse(List.of("~/.ssh/known_hosts", "~/.ssh/known_hosts2"));
        List<String> system = options.words("globalknownhostsfile")
                .orElse(List.of(
                        account.systemFolder().resolve("ssh_known_hosts").toString(),
                        account.systemFolder().resolve("ssh_known_hosts2").toString()));
        return Stream.concat(own.stream(), system.stream())
                .map(file -> isSet(file) ? file : "/dev/null")
                .map(file -> tokens.path("UserKnownHostsFile", file))
                .toList();
    }

    private Optional<String> agentSocket(SshOptions options, Function<String, Path> path) {
        String setting = options.first("identityagent").orElse("SSH_AUTH_SOCK");
        if (setting.matches("SSH_AUTH_SOCK|\\$\\w+")) {
            return Optional.ofNullable(Strings.emptyToNull(account.env().get(setting.replace("$", ""))));
        }
        return isSet(setting) ? Optional.of(path.apply(setting).toString()) : Optional.empty();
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
