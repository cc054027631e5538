package dev.cvs.ssh.internal;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import com.hierynomus.sshj.userauth.certificate.Certificate;
import dev.cvs.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.KeyType;
import net.schmizz.sshj.transport.verification.HostKeyVerifier;

/** Judges one host's key as OpenSSH would, and remembers why it was refused: sshj has one message for every cause. */
final class HostKeyCheck implements HostKeyVerifier {
    private static final long HOST_CERTIFICATE = 2;

    private final KnownHosts knownHosts;
    private final LoginTarget target;
    private final List<KnownHosts.Entry> entries;
    private volatile Optional<String> refusal = Optional.empty();

    HostKeyCheck(KnownHosts knownHosts, LoginTarget target) {
        this.knownHosts = knownHosts;
        this.target = target;
        List<KnownHosts.Entry> exact = knownHosts.about(target.keyName(), target.knownHosts());
        boolean listed = exact.stream().anyMatch(entry -> entry.kind() == KnownHosts.Kind.KEY);
        // With no key for host and port, OpenSSH also accepts one that is filed under the bare name.
        entries = listed || target.keyName().equals(bareName())
                ? exact
                : Stream.concat(exact.stream(), knownHosts.about(bareName(), target.knownHosts()).stream())
                        .toList();
    }

    Optional<String> refusal() {
        return refusal;
    }

    @Override
    public boolean verify(String ignoredHost, int ignoredPort, PublicKey key) {
        try {
            refusal = judge(key);
        } catch (IOException e) {
            refusal = Optional.of(
                    "the host key of " + target.keyName() + " could not be checked or recorded: " + e.getMessage());
        }
        return refusal.isEmpty();
    }

    /** Steers the negotiation towards a kind of key that is on record. */
    @Override
    public List<String> findExistingAlgorithms(String ignoredHost, int ignoredPort) {
        if (of(KnownHosts.Kind.AUTHORITY).findAny().isPresent()) {
            return Algorithms.certificateTypes();
        }
        return of(KnownHosts.Kind.KEY).map(KnownHosts.Entry::type).toList();
    }

    private Optional<String> judge(PublicKey offered) throws IOException {
        PublicKey key = offered instanceof Certificate<?> certificate ? certificate.getKey() : offered;
        String encoded = KnownHosts.encode(key);
        String signer = offered instanceof Certificate<?> certificate
                ? Base64.getEncoder().encodeToString(certificate.getSignatureKey())
                : "";
        String subject = "host key of " + target.keyName() + " (" + fingerprint(key) + ")";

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
        Path file = target.knownHosts().get(0);
        if (other.isEmpty() && !target.acceptNew()) {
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
        byte[] raw = new Buffer.PlainBuffer().putPublicKey(certificate).getCompactData();
        return Optional.ofNullable(KeyType.CertUtils.verifyHostCertificate(raw, certificate, bareName()));
    }

    private String bareName() {
        return Ascii.toLowerCase(target.keyAlias().orElse(target.host()));
    }

    private Stream<KnownHosts.Entry> of(KnownHosts.Kind kind) {
        return entries.stream().filter(entry -> entry.kind() == kind);
    }

    private static String fingerprint(PublicKey key) {
        byte[] digest = Hashing.sha256()
                .hashBytes(Base64.getDecoder().decode(KnownHosts.encode(key)))
                .asBytes();
        return KeyType.fromKey(key) + " SHA256:"
                + Base64.getEncoder().withoutPadding().encodeToString(digest);
    }
}
