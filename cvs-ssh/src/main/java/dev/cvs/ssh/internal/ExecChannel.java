package dev.cvs.ssh.internal;

import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import net.schmizz.sshj.common.Message;
import net.schmizz.sshj.common.SSHException;
import net.schmizz.sshj.common.SSHPacket;
import net.schmizz.sshj.connection.ConnectionException;
import net.schmizz.sshj.connection.channel.ChannelInputStream;
import net.schmizz.sshj.connection.channel.direct.AbstractDirectChannel;
import net.schmizz.sshj.transport.TransportException;

/**
 * A session channel that hands output on as it arrives, on the connection's reader thread. That needs no thread of its
 * own, and neither stream can stall the other by filling the window they share.
 */
final class ExecChannel extends AbstractDirectChannel {
    private static final ImmutableList<String> SIGNALS = ImmutableList.of(
            "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM",
            "TERM");
    /** What a shell gives for a failure that it cannot name. */
    private static final int UNKNOWN_SIGNAL_EXIT = 255;

    /** Called on the reader thread, so it must not block. */
    interface Receiver {
        void stdout(byte[] bytes, int offset, int length);

        void stderr(byte[] bytes, int offset, int length);
    }

    /** Completes when the channel has closed: the exit status can come after the end of the output. */
    final CompletableFuture<Integer> exit = new CompletableFuture<>();

    private final SshConnection link;
    private final Runnable release;
    private final Receiver receiver;
    private final Object window = new Object();
    private final Object sending = new Object();
    private volatile int exitCode = -1;
    private volatile boolean abandoned;
    private volatile boolean built;

    private ExecChannel(SshConnection link, Runnable release, Receiver receiver) {
        super(link.client.getConnection(), "session");
        this.link = link;
        this.release = release;
        this.receiver = receiver;
        built = true;
    }

    /** sshj's constructor sizes a buffer by this that we never use, and a thousand of those matter in a small heap. */
    @Override
    public int getLocalMaxPacketSize() {
        return built ? super.getLocalMaxPacketSize() : 1;
    }

    static ExecChannel open(HostConnection links, Receiver receiver) throws IOException {
        return links.openSession((link, release) -> {
            ExecChannel channel = new ExecChannel(link, release, receiver);
            try {
                channel.open();
            } catch (IOException e) {
                channel.abandoned = true;
                throw e;
            }
            return channel;
        });
    }

    /** Gives the line to the login shell. It does not wait for the server's consent. */
    void exec(String line) throws IOException {
        write(newBuffer(Message.CHANNEL_REQUEST)
                .putString("exec")
                .putBoolean(true)
                .putString(line));
    }

    /** Stops early, without an error, if the command ends before it has read everything. */
    void send(byte[] input) throws IOException {
        int sent = 0;
        while (sent < input.length && awaitWindow()) {
            int count = (int) Math.min(input.length - sent, Math.min(rwin.getSize(), rwin.getMaxPacketSize()));
            rwin.consume(count);
            write(newBuffer(Message.CHANNEL_DATA).putString(input, sent, count));
            sent += count;
        }
    }

    void endInput() throws IOException {
        write(newBuffer(Message.CHANNEL_EOF));
    }

    /** Closes without waiting for the server, which answers only once the command has ended. */
    void abandon() {
        try {
            sendClose();
        } catch (TransportException e) {
            link.close();
        }
    }

    @Override
    public void handle(Message message, SSHPacket packet) throws SSHException {
        if (message == Message.CHANNEL_FAILURE) {
            exit.completeExceptionally(new IOException("the server refused to run a command"));
            sendClose();
        } else if (message != Message.CHANNEL_SUCCESS) {
            super.handle(message, packet);
        }
        if (message == Message.CHANNEL_WINDOW_ADJUST) {
            wakeSender();
        } else if (message == Message.CHANNEL_OPEN_CONFIRMATION && abandoned) {
            sendClose();
        }
    }

    @Override
    protected void receiveInto(ChannelInputStream unused, SSHPacket packet) throws SSHException {
        int length = admit(packet);
        receiver.stdout(packet.array(), packet.rpos(), length);
    }

    @Override
    protected void gotExtendedData(SSHPacket packet) throws SSHException {
        packet.readUInt32();
        int length = admit(packet);
        receiver.stderr(packet.array(), packet.rpos(), length);
    }

    @Override
    protected void handleRequest(String request, SSHPacket packet) throws ConnectionException, TransportException {
        try {
            switch (request) {
                case "exit-status" -> exitCode = packet.readUInt32AsInt();
                case "exit-signal" -> {
                    int signal = SIGNALS.indexOf(packet.readString()) + 1;
                    exitCode = signal > 0 ? 128 + signal : UNKNOWN_SIGNAL_EXIT;
                }
                default -> super.handleRequest(request, packet);
            }
        } catch (net.schmizz.sshj.common.Buffer.BufferException e) {
            throw new ConnectionException(e);
        }
    }

    @Override
    public void notifyError(SSHException error) {
        exit.completeExceptionally(link.explain(error));
        super.notifyError(error);
    }

    /** sshj's own streams are not used, and closing them would send a needless packet. */
    @Override
    protected void closeAllStreams() {}

    @Override
    protected void sendClose() throws TransportException {
        synchronized (sending) {
            super.sendClose();
        }
    }

    @Override
    protected void finishOff() {
        super.finishOff();
        release.run();
        if (exitCode >= 0) {
            exit.complete(exitCode);
        } else {
            exit.completeExceptionally(new IOException("the session closed without an exit status"));
        }
        wakeSender();
    }

    /** Reads the length of the data that follows, and lets the server send as much again. */
    private int admit(SSHPacket packet) throws SSHException {
        int length = packet.readUInt32AsInt();
        if (length < 0 || length > packet.available()) {
            throw new ConnectionException("bad data length " + length);
        }
        lwin.consume(length);
        long room = lwin.neededAdjustment();
        if (room > 0) {
            lwin.expand(room);
            write(newBuffer(Message.CHANNEL_WINDOW_ADJUST).putUInt32(room));
        }
        return length;
    }

    /** A packet for a channel that we have closed would make the server drop the whole connection. */
    private void write(SSHPacket packet) throws TransportException {
        synchronized (sending) {
            if (isOpen()) {
                trans.write(packet);
            }
        }
    }

    private boolean awaitWindow() throws IOException {
        synchronized (window) {
            while (rwin.getSize() == 0 && !exit.isDone()) {
                try {
                    window.wait();
                } catch (InterruptedException e) {
                    throw HostConnection.interrupted();
                }
            }
        }
        return !exit.isDone();
    }

    private void wakeSender() {
        synchronized (window) {
            window.notifyAll();
        }
    }
}
