package dev.cvs.ssh.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.primitives.Bytes;
import dev.cvs.ConfigException;
import dev.cvs.Secret;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.MessageDigest;
import java.security.PublicKey;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import net.schmizz.sshj.Config;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.Factory;
import net.schmizz.sshj.userauth.keyprovider.FileKeyProvider;
import net.schmizz.sshj.userauth.keyprovider.KeyProviderUtil;
import net.schmizz.sshj.userauth.password.PasswordUtils;

/**
 * A private key file, read once for all nodes: sshj would decrypt it again for every connection.
 *
 * @param pair absent if the file cannot be used
 * @param publicKey in base64; known even for a locked key, so that the agent can sign for it
 * @param trouble why the pair is absent
 */
record KeyFile(Optional<KeyPair> pair, Optional<String> publicKey, String trouble) {
    private static final Pattern LEGACY_PEM = Pattern.compile(
            "(?s)(-----BEGIN [A-Z ]+-----)\\s+Proc-Type: 4,ENCRYPTED\\s+DEK-Info: (AES-(\\d+)|DES-EDE3)-CBC,(\\p{XDigit}+)\\s+(.*?)(-----END [A-Z ]+-----)");

    /** The algorithm's number, as it stands in base64 at the start of such a file. */
    private static final String ED25519_IN_PKCS8 = "wBQYDK2Vw";

    static KeyFile read(Path file, Optional<Secret> passphrase, Config config) {
        String text = "";
        try {
            text = String.join("\n", LocalFiles.linesOf(file)) + "\n";
            if (!text.contains("PRIVATE KEY") && !text.startsWith("PuTTY")) {
                return unusable(file, Files.exists(file) ? "is not a private key" : "does not exist");
            }
            char[] phrase = passphrase.map(Secret::reveal).orElse("").toCharArray();
            String plain = decryptLegacyPem(text, phrase);
            FileKeyProvider provider = Factory.Named.Util.create(
                    config.getFileKeyProviderFactories(),
                    KeyProviderUtil.detectKeyFileFormat(plain, false).toString());
            provider.init(new StringReader(plain), PasswordUtils.createOneOff(phrase));
            KeyPair pair = new KeyPair(provider.getPublic(), provider.getPrivate());
            return new KeyFile(Optional.of(pair), Optional.of(KnownHosts.encode(pair.getPublic())), "");
        } catch (ConfigException e) {
            return unusable(file, "cannot be read");
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            if (text.contains(ED25519_IN_PKCS8) || bodyHas(text, "chacha20-poly1305")) {
                return unusable(
                        file,
                        (isEncrypted(text) ? "is encrypted with ChaCha20" : "is an Ed25519 key in PKCS#8 form")
                                + ", which CVS cannot read; add it to ssh-agent, or save it again with ssh-keygen -p");
            }
            if (!isEncrypted(text)) {
                return unusable(file, "is damaged or of an unknown kind");
            }
            return unusable(
                    file,
                    passphrase.isPresent()
                            ? "does not open with the given passphrase"
                            : "is encrypted; add it to ssh-agent or give a passphrase");
        }
    }

    /** The key or certificate in a {@code .pub} file. */
    static Optional<PublicKey> readPublic(Path file) {
        try {
            return parsePublic(String.join(" ", LocalFiles.linesOf(file)));
        } catch (ConfigException e) {
            return Optional.empty();
        }
    }

    /** The same in a line. */
    static Optional<PublicKey> parsePublic(String line) {
        try {
            List<String> words =
                    Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().splitToList(line);
            return Optional.of(new Buffer.PlainBuffer(Base64.getDecoder().decode(words.get(1))).readPublicKey());
        } catch (IOException | RuntimeException e) {
            return Optional.empty();
        }
    }

    static KeyFile unusable(Path file, String why) {
        Optional<PublicKey> publicKey =
                readPublic(Path.of(file + ".pub")).or(() -> readPublic(file)).or(() -> embeddedPublicKey(file));
        return new KeyFile(Optional.empty(), publicKey.map(KnownHosts::encode), file + " " + why);
    }

    private static boolean isEncrypted(String text) {
        return text.contains("ENCRYPTED") || bodyHas(text, "bcrypt");
    }

    private static boolean bodyHas(String text, String word) {
        return openSshBody(text)
                .filter(body -> new String(body, ISO_8859_1).contains(word))
                .isPresent();
    }

    /** OpenSSH's own format keeps the public half unencrypted, after a magic text and three fields. */
    private static Optional<PublicKey> embeddedPublicKey(Path file) {
        try {
            Buffer.PlainBuffer body = new Buffer.PlainBuffer(
                    openSshBody(String.join("\n", LocalFiles.linesOf(file))).orElseThrow());
            body.rpos("openssh-key-v1\0".length());
            for (int field = 0; field < 3; field++) {
                body.readBytes();
            }
            body.readUInt32();
            return Optional.of(new Buffer.PlainBuffer(body.readBytes()).readPublicKey());
        } catch (IOException | RuntimeException e) {
            return Optional.empty();
        }
    }

    private static Optional<byte[]> openSshBody(String text) {
        try {
            return text.contains("BEGIN OPENSSH")
                    ? Optional.of(Base64.getMimeDecoder().decode(text.replaceAll("-----[A-Z ]+-----", "")))
                    : Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** sshj leaves this old OpenSSL format to BouncyCastle, which we do without. */
    private static String decryptLegacyPem(String text, char[] phrase) throws GeneralSecurityException {
        Matcher pem = LEGACY_PEM.matcher(text);
        if (!pem.find()) {
            return text;
        }
        String algorithm = pem.group(3) == null ? "DESede" : "AES";
        int keyBytes = pem.group(3) == null ? 24 : Integer.parseInt(pem.group(3)) / 8;
        byte[] iv = HexFormat.of().parseHex(pem.group(4));
        byte[] seed = Bytes.concat(new String(phrase).getBytes(UTF_8), Arrays.copyOf(iv, 8));
        MessageDigest md5 = MessageDigest.getInstance("MD5");
        byte[] first = md5.digest(seed);
        byte[] key = Arrays.copyOf(Bytes.concat(first, md5.digest(Bytes.concat(first, seed))), keyBytes);
        Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
        cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, algorithm), new IvParameterSpec(iv));
        byte[] plain = cipher.doFinal(Base64.getMimeDecoder().decode(pem.group(5)));
        return pem.group(1) + "\n" + Base64.getMimeEncoder().encodeToString(plain) + "\n" + pem.group(6) + "\n";
    }
}
