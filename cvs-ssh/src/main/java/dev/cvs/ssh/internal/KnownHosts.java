package dev.cvs.ssh.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.hierynomus.sshj.userauth.certificate.Certificate;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.KeyType;

/**
 * The {@code known_hosts} files of a run. It replaces sshj's reader, which accepts revoked keys, gets negation wrong and
 * is not safe for threads.
 */
final class KnownHosts {
    /** The marker at the start of a line. */
    enum Kind {
        KEY,
        AUTHORITY,
        REVOKED
    }

    /** One line. The key is in base64, as in the file. */
    record Entry(Kind kind, Predicate<String> hosts, String type, String key, String place) {}

    private final Map<Path, List<Entry>> files = new ConcurrentHashMap<>();

    /** The lines that concern a host. */
    List<Entry> about(String name, List<Path> paths) {
        return paths.stream()
                .flatMap(path -> entriesOf(path).stream())
                .filter(entry -> entry.hosts().test(name))
                .toList();
    }

    /** Records a key, unless another thread has just recorded one for that name. Returns the key that is on record. */
    synchronized String add(String name, PublicKey key, Path file) throws IOException {
        Optional<Entry> rival = about(name, List.of(file)).stream()
                .filter(entry -> entry.kind() == Kind.KEY)
                .findAny();
        if (rival.isPresent()) {
            return rival.get().key();
        }
        String line = name + " " + KeyType.fromKey(key) + " " + encode(key);
        Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
        // One write in append mode, so that a line from another program cannot land inside ours.
        try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
            out.write(((endsMidLine(file) ? "\n" : "") + line + "\n").getBytes(UTF_8));
        }
        entriesOf(file).add(parse(line, file.toString()).orElseThrow());
        return encode(key);
    }

    static String encode(PublicKey key) {
        return Base64.getEncoder()
                .encodeToString(new Buffer.PlainBuffer().putPublicKey(key).getCompactData());
    }

    /** The key itself, also of a certificate. */
    static PublicKey plain(PublicKey key) {
        return key instanceof Certificate<?> certificate ? certificate.getKey() : key;
    }

    /** The entries of lines that come from this place. */
    static List<Entry> parse(List<String> lines, String place) {
        return IntStream.range(0, lines.size())
                .mapToObj(index -> parse(lines.get(index), place + ":" + (index + 1)))
                .flatMap(Optional::stream)
                .toList();
    }

    private static boolean endsMidLine(Path file) throws IOException {
        try (RandomAccessFile content = new RandomAccessFile(file.toFile(), "r")) {
            if (content.length() == 0) {
                return false;
            }
            content.seek(content.length() - 1);
            return content.read() != '\n';
        }
    }

    private List<Entry> entriesOf(Path file) {
        return files.computeIfAbsent(
                file, path -> new CopyOnWriteArrayList<>(parse(LocalFiles.linesOf(path), path.toString())));
    }

    /** As in OpenSSH, a line that makes no sense is passed over. */
    private static Optional<Entry> parse(String line, String place) {
        List<String> words =
                Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().splitToList(line);
        if (words.size() < 3 || words.get(0).startsWith("#")) {
            return Optional.empty();
        }
        Kind kind = switch (words.get(0)) {
            case "@cert-authority" -> Kind.AUTHORITY;
            case "@revoked" -> Kind.REVOKED;
            default -> Kind.KEY;
        };
        List<String> fields = kind == Kind.KEY ? words : words.subList(1, words.size());
        try {
            return Optional.of(new Entry(kind, hosts(fields.get(0)), fields.get(1), fields.get(2), place));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            return Optional.empty();
        }
    }

    private static Predicate<String> hosts(String field) {
        if (field.startsWith("|1|")) {
            List<String> parts = Splitter.on('|').splitToList(field);
            HashFunction hmac = Hashing.hmacSha1(Base64.getDecoder().decode(parts.get(2)));
            byte[] hash = Base64.getDecoder().decode(parts.get(3));
            return name -> Arrays.equals(hmac.hashString(name, UTF_8).asBytes(), hash);
        }
        List<String> patterns = Splitter.on(',').splitToList(Ascii.toLowerCase(field));
        return name -> HostPatterns.match(patterns, name);
    }
}
