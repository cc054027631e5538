/** Builds an orchestrator on a transport: fan-out, timeouts, detached processes, MPI and file transfer. */
@NullMarked
package dev.cvs.internal.cluster;

import org.jspecify.annotations.NullMarked;
