/** Not API: the choice of checks, which the command line lists. */
@NullMarked
package dev.cvs.health.internal.shared;

import org.jspecify.annotations.NullMarked;
