package dev.cvs.ssh.internal;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Everything needed to log in to one host, with the cluster file and the SSH configuration already merged.
 *
 * @param keyAlias the name under which its host key is filed, if not its own
 * @param knownHosts new keys are added to the first
 * @param identitiesOnly whether the agent's other keys are left untried
 * @param via the jump host in front of it
 */
record LoginTarget(
        String host,
        int port,
        String user,
        Optional<String> keyAlias,
        List<Path> knownHosts,
        boolean acceptNew,
        List<Path> identities,
        List<Path> certificates,
        boolean identitiesOnly,
        Optional<String> agentSocket,
        Optional<LoginTarget> via,
        Optional<String> proxyCommand) {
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
        return Ascii.toLowerCase(keyAlias.orElse(port == DEFAULT_PORT ? host : "[" + host + "]:" + port));
    }

    String address() {
        return HostAndPort.fromParts(host, port).toString();
    }
}
