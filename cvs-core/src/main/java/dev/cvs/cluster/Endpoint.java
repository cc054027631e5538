package dev.cvs.cluster;

/**
 * An address at which the runner can connect to a port of a node.
 *
 * @param host a name or address
 * @param port the port at that address
 * @param tunnelled whether traffic passes through the control connection, which a measured latency should then say
 */
public record Endpoint(String host, int port, boolean tunnelled) {}
