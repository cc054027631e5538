package dev.cvs.ssh.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Collections2;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.cvs.backend.Invocation;
import dev.cvs.backend.Transport;
import dev.cvs.cluster.Endpoint;
import dev.cvs.cluster.Node;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Runs scripts over SSH: a channel for each command, and one lasting shell per node for probes. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks only pass an outcome on.
final class SshTransport implements Transport {
    private static final int DIRECT_TRIAL_MILLIS = 1000;

    private final Map<String, HostConnection> links;
    private final Set<String> forwarded;
    private final SshConnector connector;
    private final Duration timeout;
    private final Map<String, ProbeShell> shells = new ConcurrentHashMap<>();
    private final Map<String, Tunnel> tunnels = new HashMap<>();

    SshTransport(Map<String, LoginTarget> targets, Credentials credentials, Duration timeout) {
        this.timeout = timeout;
        SshConnector shared = new SshConnector(credentials, timeout);
        connector = shared;
        links = ImmutableMap.copyOf(Maps.transformValues(targets, target -> new HostConnection(target, shared)));
        Multiset<List<Object>> ways = HashMultiset.create(Collections2.transform(targets.values(), LoginTarget::way));
        forwarded =
                Set.copyOf(Maps.filterValues(targets, target -> target.isLoopback() && ways.count(target.way()) == 1)
                        .keySet());
    }

    /** Servers at different ports or addresses of the loopback are how people make several nodes of one machine. */
    @Override
    public boolean mayShareMachine(Node node) {
        return forwarded.contains(node.name());
    }

    @Override
    public void connect(Node node) throws IOException {
        linksTo(node).first();
    }

    @Override
    public void run(Node node, Invocation invocation) throws IOException {
        if (invocation.probe()) {
            ProbeShell shell = shells.compute(
                    node.name(),
                    (name, old) -> old == null || old.isRetired() ? new ProbeShell(connector.helpers) : old);
            if (shell.tryRun(linksTo(node), invocation)) {
                return;
            }
        }
        LoginShell login = linksTo(node).loginShell;
        ExecChannel channel = ExecChannel.open(linksTo(node), new ExecChannel.Receiver() {
            @Override
            public void stdout(byte[] bytes, int offset, int length) {
                login.learnFrom(bytes, offset, length);
                invocation.stdout(bytes, offset, length);
            }

            @Override
            public void stderr(byte[] bytes, int offset, int length) {
                invocation.stderr(bytes, offset, length);
            }
        });
        channel.exit.whenComplete((code, failure) -> {
            if (failure == null) {
                invocation.exit().complete(code);
            } else {
                invocation.exit().completeExceptionally(failure);
            }
        });
        invocation.exit().whenComplete((code, failure) -> {
            if (!channel.exit.isDone()) {
                connector.helpers.execute(channel::abandon);
            }
        });
        if (!invocation.exit().isDone()) {
            channel.exec(login.lineFor(Invocation.LOADER));
            channel.send(invocation.input());
            channel.endInput();
        }
    }

    @Override
    public void put(Node node, Map<String, Path> files) throws IOException {
        Sftp.put(linksTo(node), files);
    }

    @Override
    public void get(Node node, Map<String, Path> files) throws IOException {
        Sftp.get(linksTo(node), files);
    }

    @Override
    public Endpoint reach(Node node, int port) throws IOException {
        LoginTarget target = linksTo(node).target;
        if (target.isDirect() && answers(target.host(), port)) {
            return new Endpoint(target.host(), port, false);
        }
        synchronized (tunnels) {
            String key = node.name() + " " + port;
            if (!tunnels.containsKey(key)) {
                tunnels.put(key, new Tunnel(linksTo(node), port, timeout, connector.helpers));
            }
            return requireNonNull(tunnels.get(key)).endpoint();
        }
    }

    @Override
    public void close() {
        synchronized (tunnels) {
            tunnels.values().forEach(Tunnel::close);
        }
        connector.close();
    }

    private HostConnection linksTo(Node node) {
        return requireNonNull(links.get(node.name()));
    }

    private static boolean answers(String host, int port) {
        try (Socket trial = new Socket(java.net.Proxy.NO_PROXY)) {
            trial.connect(new InetSocketAddress(host, port), DIRECT_TRIAL_MILLIS);
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
