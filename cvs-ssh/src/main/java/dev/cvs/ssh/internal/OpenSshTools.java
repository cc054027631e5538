package dev.cvs.ssh.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cvs.CancelledException;
import dev.cvs.ConfigException;
import dev.cvs.Shell;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs one of OpenSSH's programs, or a command that its configuration names, on the runner. */
final class OpenSshTools {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    record Answer(int exitCode, String output, String errors) {}

    private OpenSshTools() {}

    /**
     * Waits for the answer.
     *
     * @throws IOException if the program cannot be started
     * @throws ConfigException if it does not finish
     */
    static Answer ask(List<String> command, String input) throws IOException {
        Process program = new ProcessBuilder(command).start();
        Future<String> output = read(program.getInputStream());
        Future<String> errors = read(program.getErrorStream());
        try {
            try (OutputStream in = program.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            } catch (IOException ignored) {
                // It has ended without reading, and its exit code says why.
            }
            String said = output.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            String complained = errors.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            return new Answer(program.waitFor(), said, complained.strip());
        } catch (TimeoutException | ExecutionException e) {
            throw new ConfigException(Shell.join(command) + " did not finish; check the SSH configuration's commands");
        } catch (InterruptedException e) {
            throw CancelledException.after(e);
        } finally {
            program.descendants().forEach(ProcessHandle::destroyForcibly);
            program.destroyForcibly();
        }
    }

    private static Future<String> read(InputStream stream) {
        FutureTask<String> text = new FutureTask<>(() -> new String(stream.readAllBytes(), UTF_8));
        Thread reader = new Thread(text, "cvs-ssh-tool");
        reader.setDaemon(true);
        reader.start();
        return text;
    }
}
