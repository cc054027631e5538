package dev.cvs.internal.local;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.cvs.backend.Invocation;
import dev.cvs.backend.Transport;
import dev.cvs.cluster.Node;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs scripts as child processes. */
@SuppressWarnings("FutureReturnValueIgnored") // Every path completes the invocation's exit.
final class LocalTransport implements Transport {
    private final ExecutorService pumps = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setNameFormat("cvs-local-%d")
            .setDaemon(true)
            .build());

    /** One of an invocation's two streams. */
    private interface Sink {
        void write(byte[] bytes, int offset, int length);
    }

    @Override
    public void connect(Node node) {}

    @Override
    public void run(Node node, Invocation invocation) throws IOException {
        // A session of its own gives the script a process group, and keeps the terminal's Ctrl-C from racing our
        // cleanup.
        ProcessBuilder builder = new ProcessBuilder("setsid", "bash", "-c", Invocation.LOADER);
        File home = new File(requireNonNullElse(System.getenv("HOME"), "/"));
        Process process =
                builder.directory(home.isDirectory() ? home : new File("/")).start();
        CompletableFuture<Void> errors =
                CompletableFuture.runAsync(() -> pump(process.getErrorStream(), invocation::stderr), pumps);
        AtomicBoolean heard = new AtomicBoolean();
        pumps.execute(() -> {
            pump(process.getInputStream(), (bytes, offset, length) -> {
                invocation.stdout(bytes, offset, length);
                heard.set(true);
            });
            errors.join();
            invocation.exit().complete(process.onExit().join().exitValue());
        });
        // A script that has spoken is ended by the caller, with its descendants; a silent one has yet to begin.
        invocation.exit().whenComplete((code, failure) -> {
            if (failure != null && !heard.get()) {
                process.toHandle().destroyForcibly();
            }
        });
        try (OutputStream stdin = process.getOutputStream()) {
            stdin.write(invocation.input());
        } catch (IOException ignored) {
            // A script need not read all its input; its exit code tells how it went.
        }
    }

    @Override
    public void put(Node node, Map<String, Path> files) throws IOException {
        for (Map.Entry<String, Path> file : files.entrySet()) {
            Files.copy(file.getValue(), Path.of(file.getKey()));
        }
    }

    @Override
    public void get(Node node, Map<String, Path> files) throws IOException {
        for (Map.Entry<String, Path> file : files.entrySet()) {
            Files.copy(Path.of(file.getKey()), file.getValue());
        }
    }

    @Override
    public void close() {
        pumps.shutdownNow();
    }

    private static void pump(InputStream stream, Sink sink) {
        byte[] buffer = new byte[8192];
        try (stream) {
            for (int count = stream.read(buffer); count >= 0; count = stream.read(buffer)) {
                sink.write(buffer, 0, count);
            }
        } catch (IOException ignored) {
            // The JDK closes the pipe of a process that it has destroyed.
        }
    }
}
