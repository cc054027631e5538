package dev.cvs.ssh.internal;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.hierynomus.sshj.userauth.agent.AgentIdentity;
import com.hierynomus.sshj.userauth.agent.AgentProxy;
import dev.cvs.ConfigException;
import dev.cvs.Secret;
import dev.cvs.cluster.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import net.schmizz.sshj.Config;
import net.schmizz.sshj.userauth.method.AuthKeyboardInteractive;
import net.schmizz.sshj.userauth.method.AuthMethod;
import net.schmizz.sshj.userauth.method.AuthPassword;
import net.schmizz.sshj.userauth.method.PasswordResponseProvider;
import net.schmizz.sshj.userauth.password.PasswordUtils;

/** The keys, agent and password with which to log in. */
final class Credentials implements AutoCloseable {
    /** The ways to try, in order, and a description of them for when none works. */
    record Attempt(List<AuthMethod> methods, String description) {}

    private record Agent(AgentProxy proxy, List<AgentIdentity> identities) {}

    private final Map<AlgorithmPolicy, Config> configs = new ConcurrentHashMap<>();
    private final Optional<Path> clusterKey;

    private final Optional<Secret> passphrase;
    private final Optional<Secret> password;
    private final Map<Path, KeyFile> keys = new ConcurrentHashMap<>();
    private final Map<Path, Optional<PublicKey>> certificates = new ConcurrentHashMap<>();
    private final Map<String, Optional<Agent>> agents = new ConcurrentHashMap<>();

    /** A key that the cluster names and that cannot work is the file's fault, and is reported before any node is tried. */
    Credentials(Cluster cluster, Collection<LoginTarget> targets) {
        passphrase = cluster.passphrase();
        password = cluster.password();
        clusterKey = cluster.key();
        targets.forEach(this::configFor);
        Optional<KeyFile> named = cluster.key().map(this::key);
        if (named.isPresent()
                && named.get().pair().isEmpty()
                && password.isEmpty()
                && targets.stream()
                        .allMatch(target -> heldByAgent(target, named.get()).isEmpty())) {
            close();
            throw new ConfigException("key: " + named.get().trouble());
        }
    }

    Config configFor(LoginTarget target) {
        return configs.computeIfAbsent(target.algorithms(), Algorithms::new);
    }

    boolean mayUseAgent(LoginTarget target) {
        return agent(target).filter(agent -> !agent.identities().isEmpty()).isPresent();
    }

    Attempt attemptFor(LoginTarget target, SshConnection link) {
        LoginMeans means = target.means();
        List<AuthMethod> methods = new ArrayList<>();
        List<String> tried = new ArrayList<>();
        Set<String> wanted = new HashSet<>();
        Set<String> offered = new HashSet<>();
        BiConsumer<PublicKey, KeyLogin.Signer> offer = (key, signer) -> {
            if (offered.add(KnownHosts.encode(key))) {
                KeyLogin.of(key, target.algorithms(), signer)
                        .ifPresentOrElse(
                                methods::add,
                                () -> tried.add(
                                        "not a key that PubkeyAcceptedAlgorithms or RequiredRSASize rules out"));
            }
        };
        for (Path file : means.identities()) {
            KeyFile key = key(file);
            key.publicKey().ifPresent(wanted::add);
            Optional<AgentIdentity> held = heldByAgent(target, key);
            Optional<KeyLogin.Signer> signer = key.pair()
                    .map(pair -> KeyLogin.signerOf(pair.getPrivate()))
                    .or(() -> held.map(identity -> agentSigner(target, identity, link)));
            // The plain key follows its certificates, so that an expired certificate does not lock the user out.
            signer.ifPresent(
                    own -> certificatesOf(file, key, target).forEach(certificate -> offer.accept(certificate, own)));
            key.pair().ifPresent(pair -> offer.accept(pair.getPublic(), signer.orElseThrow()));
            if (key.pair().isPresent() || Files.exists(file)) {
                tried.add(key.pair().isPresent() ? "key " + file : "not key " + key.trouble());
            }
        }
        List<AgentIdentity> usable = agent(target).stream()
                .flatMap(agent -> agent.identities().stream())
                .filter(identity -> !offered.contains(KnownHosts.encode(identity.getPublicKey())))
                .filter(identity -> !means.identitiesOnly() || wanted.contains(plainKey(identity.getPublicKey())))
                // Servers allow only a few tries, so the keys that were asked for go first.
                .sorted(Comparator.comparing(identity -> !wanted.contains(plainKey(identity.getPublicKey()))))
                .toList();
        for (AgentIdentity identity : usable) {
            KeyLogin.Signer signer = agentSigner(target, identity, link);
            certificates(means.certificates().stream(), plainKey(identity.getPublicKey()))
                    .forEach(certificate -> offer.accept(certificate, signer));
            offer.accept(identity.getPublicKey(), signer);
        }
        if (!usable.isEmpty()) {
            tried.add(usable.size() + " from ssh-agent");
        }
        password.filter(secret -> means.password()).ifPresent(secret -> {
            // It goes before a long row of keys that nobody asked for, which could use up the server's tries.
            methods.addAll(means.identitiesOnly() ? methods.size() : Math.min(methods.size(), 3), byPassword(secret));
            tried.add("the password");
        });
        return new Attempt(
                methods.stream()
                        .filter(method -> !means.forbidden().containsKey(method.getName()))
                        .toList(),
                describe(tried, methods, means));
    }

    private String describe(List<String> tried, List<AuthMethod> methods, LoginMeans means) {
        List<String> parts = new ArrayList<>(List.of(
                tried.isEmpty() ? "no key, ssh-agent or password was found" : "tried " + String.join(", ", tried)));
        Maps.filterKeys(means.forbidden(), Lists.transform(methods, AuthMethod::getName)::contains)
                .forEach((method, keyword) -> parts.add(keyword + " rules out " + method));
        if (password.isPresent() && !means.password()) {
            parts.add("the password is only for the nodes");
        }
        if (!means.others().isEmpty()) {
            parts.add("ssh may get in by " + String.join(" or ", means.others()) + ", which CVS lacks");
        }
        return String.join("; ", parts);
    }

    private static List<AuthMethod> byPassword(Secret secret) {
        return List.of(
                new AuthPassword(PasswordUtils.createOneOff(secret.reveal().toCharArray())),
                new AuthKeyboardInteractive(new PasswordResponseProvider(
                        PasswordUtils.createOneOff(secret.reveal().toCharArray()))));
    }

    /** Signatures queue at the agent, and that wait is not the server's silence. */
    private KeyLogin.Signer agentSigner(LoginTarget target, AgentIdentity identity, SshConnection link) {
        return (algorithm, data) -> {
            String name = algorithm.getKeyAlgorithm();
            int flags = name.startsWith("rsa-sha2-512")
                    ? AgentProxy.SSH_AGENT_RSA_SHA2_512
                    : name.startsWith("rsa-sha2-256") ? AgentProxy.SSH_AGENT_RSA_SHA2_256 : 0;
            link.awaitAgent(true);
            try {
                return agent(target).orElseThrow().proxy().sign(identity.getKeyBlob(), data, flags);
            } finally {
                link.awaitAgent(false);
            }
        };
    }

    @Override
    public void close() {
        agents.values().forEach(agent -> agent.ifPresent(open -> ConnectionStreams.closeQuietly(open.proxy())));
    }

    private Optional<AgentIdentity> heldByAgent(LoginTarget target, KeyFile key) {
        return agent(target).stream()
                .flatMap(agent -> agent.identities().stream())
                .filter(identity -> key.publicKey().equals(Optional.of(plainKey(identity.getPublicKey()))))
                .findFirst();
    }

    /** ssh passes over a key of the user's that others may read. The cluster file's own key is none of its business. */
    private KeyFile key(Path file) {
        return keys.computeIfAbsent(
                file,
                path -> !clusterKey.equals(Optional.of(path)) && LocalFiles.isExposed(path)
                        ? KeyFile.unusable(path, "is open to other users, so ssh does not use it either; chmod 600 it")
                        : KeyFile.read(
                                path, passphrase, configs.computeIfAbsent(AlgorithmPolicy.DEFAULT, Algorithms::new)));
    }

    /** As in ssh, the one beside the key is tried only if the configuration names none. */
    private Stream<PublicKey> certificatesOf(Path keyFile, KeyFile key, LoginTarget target) {
        List<Path> named = target.means().certificates();
        return certificates(
                named.isEmpty() ? Stream.of(Path.of(keyFile + "-cert.pub")) : named.stream(),
                key.publicKey().orElse(""));
    }

    private Stream<PublicKey> certificates(Stream<Path> files, String ofKey) {
        return files.flatMap(file -> certificates.computeIfAbsent(file, KeyFile::readPublic).stream())
                .filter(certificate -> plainKey(certificate).equals(ofKey));
    }

    private Optional<Agent> agent(LoginTarget target) {
        return target.means()
                .agentSocket()
                .flatMap(socket -> agents.computeIfAbsent(socket, Credentials::connectAgent));
    }

    /** A socket that is left over from an earlier login is common, and no reason not to try the other ways. */
    private static Optional<Agent> connectAgent(String socket) {
        try {
            AgentProxy proxy = new AgentProxy(new AgentSocket(socket));
            return Optional.of(new Agent(proxy, proxy.getIdentities()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static String plainKey(PublicKey key) {
        return KnownHosts.encode(KnownHosts.plain(key));
    }
}
