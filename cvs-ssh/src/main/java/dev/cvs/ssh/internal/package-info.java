/** The SSH back end. It has no API of its own: a cluster selects it with {@code orchestrator: ssh}. */
@NullMarked
package dev.cvs.ssh.internal;

import org.jspecify.annotations.NullMarked;
