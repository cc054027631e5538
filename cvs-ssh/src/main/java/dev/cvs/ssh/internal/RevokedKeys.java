package dev.cvs.ssh.internal;

import com.hierynomus.sshj.userauth.certificate.Certificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import net.schmizz.sshj.common.KeyType;

/** The file that {@code RevokedHostKeys} names: a list of public keys, or a binary revocation list, which ssh-keygen reads. */
final class RevokedKeys {
    private static final String BINARY_LIST = "SSHKRL";

    private RevokedKeys() {}

    /**
     * Whether it revokes the key or, for a certificate, its key or its authority.
     *
     * @throws IOException if that cannot be told, upon which OpenSSH too refuses every key
     */
    static boolean revoke(Path file, PublicKey key) throws IOException {
        if (!Files.isReadable(file)) {
            throw new IOException("RevokedHostKeys " + file + " cannot be read");
        }
        List<String> lines = LocalFiles.linesOf(file);
        if (!lines.isEmpty() && lines.get(0).equals(BINARY_LIST)) {
            OpenSshTools.Answer answer = OpenSshTools.ask(
                    List.of("ssh-keygen", "-Q", "-f", file.toString(), "/dev/stdin"),
                    KeyType.fromKey(key) + " " + KnownHosts.encode(key) + "\n");
            if (answer.exitCode() != 0 && !answer.output().contains("REVOKED")) {
                throw new IOException("RevokedHostKeys " + file + ": " + answer.errors());
            }
            return answer.exitCode() != 0;
        }
        Set<String> own = new HashSet<>(Set.of(KnownHosts.encode(KnownHosts.plain(key))));
        if (key instanceof Certificate<?> certificate) {
            own.add(Base64.getEncoder().encodeToString(certificate.getSignatureKey()));
        }
        boolean revoked = false;
        for (String line : lines) {
            if (!line.isBlank() && !line.strip().startsWith("#")) {
                PublicKey listed = KeyFile.parsePublic(line)
                        .orElseThrow(
                                () -> new IOException("RevokedHostKeys " + file + " has a line that is not a key"));
                revoked |= own.contains(KnownHosts.encode(KnownHosts.plain(listed)));
            }
        }
        return revoked;
    }
}
