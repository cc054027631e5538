package dev.cvs.ssh.internal;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import com.google.common.net.InetAddresses;
import com.hierynomus.sshj.userauth.certificate.Certificate;
import dev.cvs.ConfigException;
import dev.cvs.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.KeyType;
import net.schmizz.sshj.transport.verification.HostKeyVerifier;

/** Judges one host's key as OpenSSH would, and remembers why it was refused: sshj has one message for every cause. */
final class HostKeyCheck implements HostKeyVerifier {
    /** The letters of the tokens of {@code KnownHostsCommand} that depend on what is looked up, and the escape. */
    static final String KEY_TOKENS = "fHIKt%";

    private static final long HOST_CERTIFICATE = 2;

    private final KnownHosts knownHosts;
    private final LoginTarget target;
    private final HostTrust trust;
    private volatile List<KnownHosts.Entry> entries;
    private volatile Optional<String> refusal = Optional.empty();

    HostKeyCheck(KnownHosts knownHosts, LoginTarget target) throws IOException {
        this.knownHosts = knownHosts;
        this.target = target;
        trust = target.trust();
        entries = lookUp(Optional.empty());
    }

    Optional<String> refusal() {
        return refusal;
    }

    @Override
    public boolean verify(String ignoredHost, int ignoredPort, PublicKey key) {
        try {
            refusal = judge(key);
        } catch (IOException | ConfigException e) {
            refusal = Optional.of(
                    "the host key of " + target.keyName() + " could not be checked or recorded: " + e.getMessage());
        }
        return refusal.isEmpty();
    }

    /** Steers the negotiation towards a certificate if an authority is trusted, and then towards a kind of key that is on record. */
    @Override
    public List<String> findExistingAlgorithms(String ignoredHost, int ignoredPort) {
        return Stream.concat(
                        of(KnownHosts.Kind.AUTHORITY)
                                .limit(1)
                                .flatMap(authority -> Algorithms.certificateTypes().stream()),
                        of(KnownHosts.Kind.KEY).map(KnownHosts.Entry::type))
                .toList();
    }

    /** With no key for host and port, OpenSSH also accepts one that is filed under the bare name. */
    private List<KnownHosts.Entry> lookUp(Optional<PublicKey> offered) throws IOException {
        List<KnownHosts.Entry> found = about(target.keyName(), offered.isPresent() ? "HOSTNAME" : "ORDER", offered);
        if (found.stream().noneMatch(entry -> entry.kind() == KnownHosts.Kind.KEY)
                && !target.keyName().equals(bareName())) {
            found.addAll(about(bareName(), offered.isPresent() ? "HOSTNAME" : "ORDER", offered));
        }
        return found;
    }

    private List<KnownHosts.Entry> about(String name, String reason, Optional<PublicKey> offered) throws IOException {
        List<KnownHosts.Entry> found = new ArrayList<>(knownHosts.about(name, trust.knownHosts()));
        if (trust.command().isEmpty()) {
            return found;
        }
        Map<String, String> tokens = Map.of(
                "H", name,
                "I", reason,
                "t", offered.map(key -> KeyType.fromKey(key).toString()).orElse("NONE"),
                "f", offered.map(HostKeyCheck::fingerprint).orElse("NONE"),
                "K", offered.map(KnownHosts::encode).orElse("NONE"));
        SshTokens late = new SshTokens(LocalAccount.current(), tokens);
        OpenSshTools.Answer answer = OpenSshTools.ask(
                Lists.transform(trust.command(), word -> late.expandInCommand("KnownHostsCommand", word)), "");
        if (answer.exitCode() != 0) {
            throw new IOException("KnownHostsCommand exited with " + answer.exitCode() + ": " + answer.errors());
        }
        KnownHosts.parse(answer.output().lines().toList(), "KnownHostsCommand").stream()
                .filter(entry -> entry.hosts().test(name))
                .forEach(found::add);
        return found;
    }

    /** What rules a key out, whoever vouches for it. */
    private Optional<String> veto(PublicKey offered) throws IOException {
        if (trust.revoked().isPresent() && RevokedKeys.revoke(trust.revoked().get(), offered)) {
            return Optional.of("is revoked in " + trust.revoked().get() + "; give the host a new key");
        }
        if (!target.algorithms().isLongEnough(offered)) {
            return Optional.of("is shorter than RequiredRSASize; give the host a new key");
        }
        for (InetAddress address :
                trust.checkAddress() && target.isDirect() ? target.addresses() : List.<InetAddress>of()) {
            List<KnownHosts.Entry> keys =
                    about(target.withPort(InetAddresses.toAddrString(address)), "ADDRESS", Optional.of(offered))
                            .stream()
                            .filter(entry -> entry.kind() == KnownHosts.Kind.KEY)
                            .toList();
            if (!keys.isEmpty()
                    && keys.stream()
                            .noneMatch(entry -> entry.key().equals(KnownHosts.encode(KnownHosts.plain(offered))))) {
                return Optional.of(
                        "differs from that of its address at " + keys.get(0).place() + ", and CheckHostIP is on");
            }
        }
        return Optional.empty();
    }

    private Optional<String> judge(PublicKey offered) throws IOException {
        PublicKey key = KnownHosts.plain(offered);
        String encoded = KnownHosts.encode(key);
        String signer = offered instanceof Certificate<?> certificate
                ? Base64.getEncoder().encodeToString(certificate.getSignatureKey())
                : "";
        String subject = "host key of " + target.keyName() + " (" + KeyType.fromKey(key) + " " + fingerprint(key) + ")";
        Optional<String> veto = veto(offered);
        if (veto.isPresent()) {
            return Optional.of("the " + subject + " " + veto.get());
        }
        if (!trust.command().isEmpty()) {
            entries = lookUp(Optional.of(offered));
        }

        Optional<KnownHosts.Entry> revoked = of(KnownHosts.Kind.REVOKED)
                .filter(entry -> entry.key().equals(encoded) || entry.key().equals(signer))
                .findAny();
        if (revoked.isPresent()) {
            return Optional.of(
                    "the " + subject + " is revoked at " + revoked.get().place() + "; give the host a new key");
        }
        if (of(KnownHosts.Kind.KEY).anyMatch(entry -> entry.key().equals(encoded))) {
            return Optional.empty();
        }
        if (offered instanceof Certificate<?> certificate
                && of(KnownHosts.Kind.AUTHORITY).anyMatch(entry -> entry.key().equals(signer))) {
            return flawOf(certificate)
                    .map(flaw -> "the host certificate of " + target.keyName() + " is not valid: " + flaw
                            + "; have it signed again");
        }
        Optional<KnownHosts.Entry> other = of(KnownHosts.Kind.KEY)
                .filter(entry -> entry.hosts().test(target.keyName()))
                .findFirst();
        Path file = trust.knownHosts().get(0);
        if (other.isEmpty() && !trust.acceptNew()) {
            return Optional.of("the " + subject + " is unknown: it is not in " + file
                    + "; check it and add it with ssh-keyscan, or set host_keys: accept-new");
        }
        if (other.isEmpty() && knownHosts.add(target.keyName(), key, file).equals(encoded)) {
            return Optional.empty();
        }
        return Optional.of("the " + subject + " has changed from the one at "
                + other.map(KnownHosts.Entry::place).orElse(file.toString())
                + "; if the host was reinstalled, remove that entry with ssh-keygen -R "
                + Shell.quote(target.keyName()));
    }

    private Optional<String> flawOf(Certificate<?> certificate) throws IOException {
        if (certificate.getType() != HOST_CERTIFICATE) {
            return Optional.of("it is a user certificate");
        }
        if (!certificate.getCritOptions().isEmpty()) {
            return Optional.of("it has critical options, of which none is known for a host");
        }
        // Only some releases of OpenSSH take a wildcard, or no name at all, for a match.
        if (!certificate.getValidPrincipals().contains(bareName())) {
            return Optional.of("it names " + certificate.getValidPrincipals() + ", and not " + bareName());
        }
        String algorithm = new Buffer.PlainBuffer(certificate.getSignature()).readString();
        if (!target.algorithms().allows(AlgorithmPolicy.Use.AUTHORITY, algorithm)) {
            return Optional.of("it is signed with " + algorithm + ", which CASignatureAlgorithms does not allow");
        }
        byte[] raw = new Buffer.PlainBuffer().putPublicKey(certificate).getCompactData();
        return Optional.ofNullable(KeyType.CertUtils.verifyHostCertificate(raw, certificate, bareName()));
    }

    private String bareName() {
        return Ascii.toLowerCase(trust.keyAlias().orElse(target.host()));
    }

    private Stream<KnownHosts.Entry> of(KnownHosts.Kind kind) {
        return entries.stream().filter(entry -> entry.kind() == kind);
    }

    private static String fingerprint(PublicKey key) {
        byte[] digest = Hashing.sha256()
                .hashBytes(Base64.getDecoder().decode(KnownHosts.encode(KnownHosts.plain(key))))
                .asBytes();
        return "SHA256:" + Base64.getEncoder().withoutPadding().encodeToString(digest);
    }
}
