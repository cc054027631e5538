package dev.cvs.ssh.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What decides whether one host's key is trusted.
 *
 * @param keyAlias the name under which its key is filed, if not its own
 * @param knownHosts new keys are added to the first
 * @param command the words of {@code KnownHostsCommand}, with the tokens that need the key still in them
 * @param checkAddress whether the key must also fit what is on record for the host's IP address
 */
record HostTrust(
        Optional<String> keyAlias,
        List<Path> knownHosts,
        List<String> command,
        Optional<Path> revoked,
        boolean acceptNew,
        boolean checkAddress) {}
