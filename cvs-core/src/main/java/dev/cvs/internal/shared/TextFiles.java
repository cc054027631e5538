package dev.cvs.internal.shared;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.ByteSize;
import dev.cvs.ConfigException;
import dev.cvs.internal.RandomTokens;
import dev.cvs.log.LogLine;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.function.Consumer;
import java.util.zip.ZipException;

/** Reads text as people save it, and writes files whole or not at all. */
public final class TextFiles {
    private static final int MAX_DOCUMENT_BYTES = 256 << 20;
    private static final int BUFFER_BYTES = 1 << 16;

    /** Produces a file's content. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private TextFiles() {}

    /** The whole text of a file. */
    public static String read(Path file) {
        return read(file, MAX_DOCUMENT_BYTES);
    }

    /** The whole text of a file that may not be larger than this. */
    public static String read(Path file, int maxBytes) {
        if (Files.isDirectory(file)) {
            throw new ConfigException(file + ": is a folder; name a file");
        }
        try (InputStream raw = Files.newInputStream(file);
                InputStream in = Decoding.asUtf8(raw)) {
            // A plain file is refused unread; the size of a packed one shows only on the way.
            byte[] bytes = Files.size(file) > maxBytes ? null : in.readNBytes(maxBytes + 1);
            if (bytes == null || bytes.length > maxBytes) {
                throw new ConfigException(file + ": larger than the limit of " + new ByteSize(maxBytes));
            }
            return withoutByteOrderMark(new String(bytes, UTF_8));
        } catch (IOException e) {
            throw new ConfigException(file + ": " + reason(e));
        }
    }

    /** The text of a file of any size. */
    public static Reader open(Path file) throws IOException {
        InputStream raw = Files.newInputStream(file);
        try {
            return new InputStreamReader(Decoding.asUtf8(raw), UTF_8);
        } catch (IOException e) {
            raw.close();
            throw e;
        }
    }

    /** Passes on every line of a stream of any size. */
    public static void forEachLine(String name, InputStream raw, Consumer<LogLine> consumer) throws IOException {
        InputStream in = Decoding.asUtf8(raw);
        LineSplitter splitter = new LineSplitter(name, consumer);
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            splitter.accept(buffer, 0, count);
        }
        splitter.finish();
    }

    /** Replaces the file in one step, so that a reader or a crash never meets half of it. */
    public static void writeAtomically(Path file, Content content) throws IOException {
        writeAtomically(file, "rw-------", content);
    }

    /** The same for a file that others may read. */
    public static void writeAtomically(Path file, String permissions, Content content) throws IOException {
        Path partial = file.resolveSibling("." + file.getFileName() + "." + RandomTokens.next());
        try {
            Files.createFile(
                    partial, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
                BufferedOutputStream buffered = new BufferedOutputStream(out) {
                    @Override
                    public void close() throws IOException {
                        flush();
                    }
                };
                content.writeTo(buffered);
                buffered.flush();
                out.getFD().sync();
            }
            if (!permissions.endsWith("------")) {
                Files.setPosixFilePermissions(partial, PosixFilePermissions.fromString(permissions));
            }
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** Makes the folder, for this user alone, and its parents as usual. One that exists is left as it is. */
    @CanIgnoreReturnValue
    public static Path createPrivateFolders(Path folder) throws IOException {
        Files.createDirectories(requireNonNullElse(folder.toAbsolutePath().getParent(), folder));
        return Files.createDirectories(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    /** The cause in words. The JDK's own message is often just the path. */
    public static String reason(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (e instanceof EOFException || e instanceof ZipException) {
            return "its gzip data is cut short or damaged";
        }
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (e instanceof FileAlreadyExistsException) {
            return "a file of that name is in the way";
        }
        if (e instanceof FileSystemException failure && failure.getReason() != null) {
            return failure.getReason();
        }
        return requireNonNullElse(e.getMessage(), e.toString());
    }

    /** Text that a program has decoded by itself may still start with one. */
    public static String withoutByteOrderMark(String text) {
        return CharMatcher.is('\uFEFF').trimLeadingFrom(text);
    }
}
