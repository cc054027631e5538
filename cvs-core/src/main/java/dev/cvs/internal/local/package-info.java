/** The back end whose every node is this machine. */
@NullMarked
package dev.cvs.internal.local;

import org.jspecify.annotations.NullMarked;
