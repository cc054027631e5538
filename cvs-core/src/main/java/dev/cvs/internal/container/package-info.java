/** Runs commands in Docker or Podman containers, on top of any orchestrator. */
@NullMarked
package dev.cvs.internal.container;

import org.jspecify.annotations.NullMarked;
