package dev.cvs.ssh.internal;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Everything needed to log in to one host, with the cluster file and the SSH configuration already merged.
 *
 * @param via the jump host in front of it
 * @param family {@code inet}, {@code inet6} or {@code any}
 * @param bindAddress the runner's address from which to connect
 */
record LoginTarget(
        String host,
        int port,
        String user,
        HostTrust trust,
        LoginMeans means,
        AlgorithmPolicy algorithms,
        Optional<LoginTarget> via,
        Optional<String> proxyCommand,
        String family,
        Optional<String> bindAddress) {
    static final int DEFAULT_PORT = 22;

    boolean isDirect() {
        return via.isEmpty() && proxyCommand.isEmpty();
    }

    boolean isLoopback() {
        return host.equals("localhost")
                || (InetAddresses.isInetAddress(host)
                        && InetAddresses.forString(host).isLoopbackAddress());
    }

    /** What is the same for targets that lead to one server. */
    List<Object> way() {
        return List.of(host.equals("localhost") ? "127.0.0.1" : host, port, via.map(LoginTarget::way), proxyCommand);
    }

    /** Its name in {@code known_hosts}. */
    String keyName() {
        return Ascii.toLowerCase(trust.keyAlias().orElse(withPort(host)));
    }

    String withPort(String name) {
        return port == DEFAULT_PORT ? name : "[" + name + "]:" + port;
    }

    /** Those of the host's addresses that may be dialled. */
    List<InetAddress> addresses() throws UnknownHostException {
        return Stream.of(InetAddress.getAllByName(host))
                .filter(address -> !family.equals(address instanceof Inet6Address ? "inet" : "inet6"))
                .toList();
    }

    String address() {
        return HostAndPort.fromParts(host, port).toString();
    }
}
