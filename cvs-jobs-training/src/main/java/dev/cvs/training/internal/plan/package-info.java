/** Turns a configuration into each node's scripts, with no I/O. It is not API. */
@NullMarked
package dev.cvs.training.internal.plan;

import org.jspecify.annotations.NullMarked;
