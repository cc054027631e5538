package dev.cvs.ssh.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.hierynomus.sshj.userauth.agent.AgentIdentity;
import com.hierynomus.sshj.userauth.agent.AgentProxy;
import com.hierynomus.sshj.userauth.agent.AuthAgent;
import com.hierynomus.sshj.userauth.certificate.Certificate;
import dev.cvs.ConfigException;
import dev.cvs.Secret;
import dev.cvs.cluster.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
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
import java.util.stream.Stream;
import net.schmizz.sshj.Config;
import net.schmizz.sshj.common.KeyType;
import net.schmizz.sshj.userauth.keyprovider.KeyPairWrapper;
import net.schmizz.sshj.userauth.method.AuthKeyboardInteractive;
import net.schmizz.sshj.userauth.method.AuthMethod;
import net.schmizz.sshj.userauth.method.AuthPassword;
import net.schmizz.sshj.userauth.method.AuthPublickey;
import net.schmizz.sshj.userauth.method.PasswordResponseProvider;
import net.schmizz.sshj.userauth.password.PasswordUtils;

/** The keys, agent and password with which to log in. */
final class Credentials implements AutoCloseable {
    /** The ways to try, in order, and a description of them for when none works. */
    record Attempt(List<AuthMethod> methods, String description) {}

    private record Agent(AgentProxy proxy, List<AgentIdentity> identities) {}

    final Config config = new Algorithms();

    private final Optional<Secret> passphrase;
    private final Optional<Secret> password;
    private final Map<Path, KeyFile> keys = new ConcurrentHashMap<>();
    private final Map<Path, Optional<PublicKey>> certificates = new ConcurrentHashMap<>();
    private final Map<String, Optional<Agent>> agents = new ConcurrentHashMap<>();

    /** A key that the cluster names and that cannot work is the file's fault, and is reported before any node is tried. */
    Credentials(Cluster cluster, Collection<LoginTarget> targets) {
        passphrase = cluster.passphrase();
        password = cluster.password();
        Optional<KeyFile> named = cluster.key().map(this::key);
        if (named.isPresent()
                && named.get().pair().isEmpty()
                && password.isEmpty()
                && targets.stream().noneMatch(target -> agentHolds(target, named.get()))) {
            close();
            throw new ConfigException("key: " + named.get().trouble());
        }
    }

    Attempt attemptFor(LoginTarget target) {
        List<AuthMethod> methods = new ArrayList<>();
        List<String> tried = new ArrayList<>();
        Set<String> wanted = new HashSet<>();
        Set<String> offered = new HashSet<>();
        for (Path file : target.identities()) {
            KeyFile key = key(file);
            key.publicKey().ifPresent(wanted::add);
            key.pair().ifPresent(pair -> {
                // The plain key follows its certificates, so that an expired certificate does not lock the user out.
                Stream.concat(certificatesOf(file, pair, target), Stream.of(pair.getPublic()))
                        .forEach(publicKey -> {
                            methods.add(new AuthPublickey(new KeyPairWrapper(publicKey, pair.getPrivate())));
                            offered.add(KnownHosts.encode(publicKey));
                        });
            });
            if (key.pair().isPresent() || Files.exists(file)) {
                tried.add(key.pair().isPresent() ? "key " + file : "not key " + key.trouble());
            }
        }
        agent(target).ifPresent(agent -> {
            List<AgentIdentity> usable = agent.identities().stream()
                    .filter(identity -> !offered.contains(KnownHosts.encode(identity.getPublicKey())))
                    .filter(identity -> !target.identitiesOnly() || wanted.contains(plainKey(identity.getPublicKey())))
                    // Servers allow only a few tries, so the keys that were asked for go first.
                    .sorted(Comparator.comparing(identity -> !wanted.contains(plainKey(identity.getPublicKey()))))
                    .toList();
            usable.forEach(identity -> methods.add(new AuthAgent(agent.proxy(), identity)));
            if (!usable.isEmpty()) {
                tried.add(usable.size() + " from ssh-agent");
            }
        });
        password.ifPresent(secret -> {
            // It goes before a long row of keys that nobody asked for, which could use up the server's tries.
            int position = target.identitiesOnly() ? methods.size() : Math.min(methods.size(), 3);
            methods.addAll(
                    position,
                    List.of(
                            new AuthPassword(
                                    PasswordUtils.createOneOff(secret.reveal().toCharArray())),
                            new AuthKeyboardInteractive(new PasswordResponseProvider(
                                    PasswordUtils.createOneOff(secret.reveal().toCharArray())))));
            tried.add("the password");
        });
        return new Attempt(
                methods,
                tried.isEmpty() ? "no key, ssh-agent or password was found" : "tried " + String.join(", ", tried));
    }

    @Override
    public void close() {
        agents.values().forEach(agent -> agent.ifPresent(open -> ConnectionStreams.closeQuietly(open.proxy())));
    }

    private boolean agentHolds(LoginTarget target, KeyFile key) {
        return agent(target).stream()
                .flatMap(agent -> agent.identities().stream())
                .anyMatch(identity -> key.publicKey().equals(Optional.of(plainKey(identity.getPublicKey()))));
    }

    private KeyFile key(Path file) {
        return keys.computeIfAbsent(file, path -> KeyFile.read(path, passphrase, config));
    }

    private Stream<PublicKey> certificatesOf(Path keyFile, KeyPair pair, LoginTarget target) {
        return Stream.concat(target.certificates().stream(), Stream.of(Path.of(keyFile + "-cert.pub")))
                .distinct()
                .flatMap(file -> certificates.computeIfAbsent(file, KeyFile::readPublic).stream())
                .filter(certificate -> plainKey(certificate).equals(KnownHosts.encode(pair.getPublic())));
    }

    private Optional<Agent> agent(LoginTarget target) {
        return target.agentSocket().flatMap(socket -> agents.computeIfAbsent(socket, Credentials::connectAgent));
    }

    /** A socket that is left over from an earlier login is common, and no reason not to try the other ways. */
    private static Optional<Agent> connectAgent(String socket) {
        try {
            AgentProxy proxy = new AgentProxy(new AgentSocket(socket)) {
                // sshj would ask for a SHA-1 signature for an RSA certificate, which it has announced as SHA-512.
                @Override
                public synchronized byte[] sign(byte[] key, byte[] data, int flags) throws IOException {
                    boolean rsaCertificate =
                            new String(key, ISO_8859_1).startsWith(KeyType.RSA_CERT.toString(), Integer.BYTES);
                    return super.sign(key, data, rsaCertificate ? SSH_AGENT_RSA_SHA2_512 : flags);
                }
            };
            return Optional.of(new Agent(proxy, proxy.getIdentities()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static String plainKey(PublicKey key) {
        return KnownHosts.encode(key instanceof Certificate<?> certificate ? certificate.getKey() : key);
    }
}
