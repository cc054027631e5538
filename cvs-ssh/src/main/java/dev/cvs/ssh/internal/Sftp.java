package dev.cvs.ssh.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import net.schmizz.sshj.common.SSHException;
import net.schmizz.sshj.connection.channel.OpenFailException;
import net.schmizz.sshj.sftp.OpenMode;
import net.schmizz.sshj.sftp.RemoteFile;
import net.schmizz.sshj.sftp.SFTPEngine;

/** Moves files over SFTP, with many requests in flight so that latency does not limit the rate. */
final class Sftp {
    /** The largest write that every server must accept. */
    private static final int CHUNK = 32_000;

    private static final int IN_FLIGHT = 64;

    /** Moves one file. */
    private interface Move {
        void run(SFTPEngine sftp, String remote, Path local) throws IOException;
    }

    private record Session(SFTPEngine engine, SshConnection link, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            ConnectionStreams.closeQuietly(engine);
            release.run();
        }
    }

    private Sftp() {}

    static void put(HostConnection links, Map<String, Path> files) throws IOException {
        each(links, files, (sftp, remote, local) -> {
            try (InputStream in = Files.newInputStream(local);
                    RemoteFile file = sftp.open(remote, EnumSet.of(OpenMode.WRITE, OpenMode.CREAT, OpenMode.TRUNC));
                    OutputStream out = file.new RemoteFileOutputStream(0, IN_FLIGHT)) {
                byte[] buffer = new byte[CHUNK];
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    out.write(buffer, 0, count);
                }
            }
        });
    }

    static void get(HostConnection links, Map<String, Path> files) throws IOException {
        each(links, files, (sftp, remote, local) -> {
            try (RemoteFile file = sftp.open(remote);
                    InputStream in = file.new ReadAheadRemoteFileInputStream(16);
                    OutputStream out = Files.newOutputStream(local)) {
                byte[] buffer = new byte[CHUNK];
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    out.write(buffer, 0, count);
                }
            }
        });
    }

    private static void each(HostConnection links, Map<String, Path> files, Move move) throws IOException {
        try (Session session = links.openSession(Sftp::open)) {
            for (Map.Entry<String, Path> file : files.entrySet()) {
                try {
                    move.run(session.engine(), file.getKey(), file.getValue());
                } catch (IOException e) {
                    if (!session.link().isOpen()) {
                        throw session.link().explain(e);
                    }
                    // SFTP has no code for a full disk.
                    String reason =
                            "Failure".equals(e.getMessage()) ? "the write failed; is the disk full?" : e.getMessage();
                    throw e instanceof FileSystemException ? e : new FileSystemException(file.getKey(), null, reason);
                }
            }
        }
    }

    private static Session open(SshConnection link, Runnable release) throws IOException {
        try {
            SFTPEngine engine = new SFTPEngine(link.client).init();
            engine.setTimeoutMs(Math.toIntExact(TimeUnit.MINUTES.toMillis(5)));
            return new Session(engine, link, release);
        } catch (IllegalStateException e) {
            throw link.explain(e);
        } catch (SSHException e) {
            if (e instanceof OpenFailException || !link.isOpen()) {
                throw e;
            }
            throw new FileSystemException(
                    "sftp",
                    null,
                    "it could not be started (" + e.getMessage()
                            + "); check sshd's Subsystem line, and that login scripts print nothing");
        }
    }
}
