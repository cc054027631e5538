package dev.cvs.ssh.internal;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.cvs.ConfigException;
import dev.cvs.internal.shared.Durations;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import net.schmizz.sshj.transport.TransportException;
import net.schmizz.sshj.userauth.UserAuthException;
import net.schmizz.sshj.userauth.method.AuthMethod;

/** Makes connections, says in plain words why one could not be made, and watches them all from one thread. */
final class SshConnector implements AutoCloseable {
    /** sshd's default MaxStartups begins to drop connections at ten that have not logged in. */
    private static final int LOGINS_PER_SERVER = 8;

    /** ssh-agent signs one at a time, and sshd drops a login that takes two minutes. */
    private static final int LOGINS_PER_AGENT = 32;

    private static final long BEAT_MILLIS = 250;

    /** For short jobs that may block on a socket. */
    final ExecutorService helpers = Executors.newCachedThreadPool(threads("cvs-ssh-%d"));

    private final Credentials credentials;
    private final Duration timeout;
    private final KnownHosts knownHosts = new KnownHosts();
    private final Map<String, Semaphore> logins = new ConcurrentHashMap<>();
    private final Semaphore agentLogins = new Semaphore(LOGINS_PER_AGENT, true);
    private final Map<LoginTarget, HostConnection> jumpHosts = new ConcurrentHashMap<>();
    private final Set<SshConnection> links = ConcurrentHashMap.newKeySet();
    private final Set<Socket> connecting = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService heartbeat =
            Executors.newSingleThreadScheduledExecutor(threads("cvs-ssh-heartbeat"));
    private volatile boolean closed;

    /** The server hung up before the login was decided, as one that has too many logins under way does. */
    private static final class Dropped extends IOException {
        private static final long serialVersionUID = 1L;

        Dropped(String message, Throwable cause) {
            super(message, cause);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It beats until it is shut down.
    SshConnector(Credentials credentials, Duration timeout) {
        this.credentials = credentials;
        this.timeout = timeout;
        heartbeat.scheduleWithFixedDelay(this::beat, BEAT_MILLIS, BEAT_MILLIS, TimeUnit.MILLISECONDS);
    }

    SshConnection dial(LoginTarget target) throws IOException {
        Semaphore slots = logins.computeIfAbsent(
                target.via().map(LoginTarget::address).orElse("") + ">" + target.address(),
                server -> new Semaphore(LOGINS_PER_SERVER));
        long giveUpAt = System.nanoTime() + timeout.toNanos();
        try {
            for (long pauseMillis = 50; ; pauseMillis = Math.min(1000, 2 * pauseMillis)) {
                slots.acquire();
                try {
                    return credentials.mayUseAgent(target) ? logInByTurns(target) : logIn(target, wireTo(target));
                } catch (Dropped e) {
                    if (closed || System.nanoTime() - giveUpAt > 0) {
                        throw e;
                    }
                } finally {
                    slots.release();
                }
                Thread.sleep(pauseMillis + ThreadLocalRandom.current().nextLong(pauseMillis));
            }
        } catch (InterruptedException e) {
            throw HostConnection.interrupted();
        }
    }

    @Override
    public void close() {
        closed = true;
        heartbeat.shutdownNow();
        connecting.forEach(ConnectionStreams::closeQuietly);
        links.forEach(SshConnection::close);
        helpers.shutdownNow();
        credentials.close();
    }

    /** It connects before it takes its turn, so that a host which is down holds up no other. */
    private SshConnection logInByTurns(LoginTarget target) throws IOException, InterruptedException {
        ConnectionStreams wire = wireTo(target);
        boolean inTime = false;
        try {
            inTime = agentLogins.tryAcquire(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } finally {
            if (!inTime) {
                wire.close();
            }
        }
        if (!inTime) {
            agentLogins.acquire();
        }
        try {
            return logIn(target, inTime ? wire : wireTo(target));
        } finally {
            agentLogins.release();
        }
    }

    private ConnectionStreams wireTo(LoginTarget target) throws IOException {
        if (target.proxyCommand().isPresent()) {
            return ConnectionStreams.ofCommand(target.proxyCommand().get());
        }
        if (target.via().isEmpty()) {
            return socketTo(target);
        }
        LoginTarget jump = target.via().get();
        String via = "via the jump host " + jump.address() + ": ";
        SshConnection through;
        try {
            through = jumpHosts
                    .computeIfAbsent(jump, hop -> new HostConnection(hop, this))
                    .first();
        } catch (IOException e) {
            throw new IOException(via + e.getMessage(), e);
        }
        try {
            return ForwardedChannel.open(through, target.host(), target.port(), timeout, helpers);
        } catch (IOException e) {
            // If it is the jump host's own connection that was lost, another try makes a new one.
            throw through.isOpen() ? new IOException(via + e.getMessage(), e) : new Dropped(via + e.getMessage(), e);
        }
    }

    /** Tries each address of the host in turn, as ssh does. */
    private ConnectionStreams socketTo(LoginTarget target) throws IOException {
        IOException failure = new UnknownHostException("it has no address of the AddressFamily " + target.family());
        try {
            for (InetAddress address : target.addresses()) {
                Socket socket = new Socket(java.net.Proxy.NO_PROXY);
                connecting.add(socket);
                try {
                    return ConnectionStreams.connect(socket, target.bindAddress(), address, target.port(), timeout);
                } catch (IOException e) {
                    failure = e;
                } finally {
                    connecting.remove(socket);
                }
            }
        } catch (UnknownHostException e) {
            throw new IOException(
                    "the name " + target.host() + " does not resolve; check its spelling, or give the node an address",
                    e);
        }
        if (failure instanceof SocketTimeoutException) {
            throw new IOException(
                    "connecting to " + target.address() + " timed out after " + Durations.format(timeout)
                            + "; check that the host is up and no firewall drops SSH",
                    failure);
        }
        if (failure instanceof ConnectException
                && String.valueOf(failure.getMessage()).contains("refused")) {
            throw new IOException(
                    target.address() + " refused the connection; check the port and that sshd is running", failure);
        }
        throw new IOException(
                "cannot connect to " + target.address() + ": " + failure.getMessage()
                        + "; check that the host is up and its link too",
                failure);
    }

    private SshConnection logIn(LoginTarget target, ConnectionStreams wire) throws IOException {
        SshConnection link = new SshConnection(credentials.configFor(target), wire, timeout);
        links.add(link);
        boolean succeeded = false;
        try {
            exchangeKeys(link, target);
            authenticate(link, target);
            link.loggedIn();
            succeeded = !closed;
            return link;
        } catch (ConfigException e) {
            throw new IOException(e.getMessage(), e);
        } finally {
            if (!succeeded) {
                link.close();
            }
        }
    }

    private void exchangeKeys(SshConnection link, LoginTarget target) throws IOException {
        HostKeyCheck check = new HostKeyCheck(knownHosts, target);
        link.client.addHostKeyVerifier(check);
        try {
            link.client.connectVia(link.wire.in, link.wire.out);
        } catch (IOException e) {
            if (check.refusal().isPresent()) {
                throw new IOException(check.refusal().get(), e);
            }
            if (link.wentSilent()) {
                throw timedOut(target, e);
            }
            Throwable cause = Throwables.getRootCause(e);
            if (target.proxyCommand().isPresent() && !link.wire.heardAtAll()) {
                throw new IOException(
                        "the ProxyCommand ended without connecting; try it by hand: "
                                + target.proxyCommand().get(),
                        e);
            }
            if (cause instanceof SocketException
                    || String.valueOf(cause.getMessage()).matches(".*(closed|EOF).*")) {
                throw new Dropped(
                        target.address()
                                + " keeps closing the connection before login; check sshd's MaxStartups and its log",
                        e);
            }
            throw new IOException("the SSH handshake with " + target.address() + " failed: " + cause.getMessage(), e);
        }
    }

    private void authenticate(SshConnection link, LoginTarget target) throws IOException {
        Credentials.Attempt attempt = credentials.attemptFor(target, link);
        try {
            for (AuthMethod method : attempt.methods()) {
                Collection<String> allowed = link.client.getUserAuth().getAllowedMethods();
                if ((allowed.isEmpty() || allowed.contains(method.getName())) && accepts(link, target, method)) {
                    return;
                }
            }
        } catch (TransportException | IllegalStateException e) {
            if (link.wentSilent()) {
                throw timedOut(target, e);
            }
            // After too many tries the server hangs up, which is a denial like any other.
        }
        throw new IOException("login to " + target.address() + " as " + target.user() + " was denied ("
                + attempt.description() + "); check the user and its authorized_keys");
    }

    private static boolean accepts(SshConnection link, LoginTarget target, AuthMethod method)
            throws TransportException {
        try {
            link.client.auth(target.user(), method);
            return true;
        } catch (UserAuthException e) {
            if (!link.isOpen()) {
                throw new TransportException(e);
            }
            return false;
        }
    }

    private IOException timedOut(LoginTarget target, Throwable cause) {
        return new IOException(
                target.address() + " took the connection, but the login timed out after " + Durations.format(timeout)
                        + "; sshd may be stuck or overloaded",
                cause);
    }

    private void beat() {
        links.removeIf(link -> !link.isOpen());
        links.forEach(link -> link.beat(helpers));
    }

    private static ThreadFactory threads(String name) {
        return new ThreadFactoryBuilder().setNameFormat(name).setDaemon(true).build();
    }
}
