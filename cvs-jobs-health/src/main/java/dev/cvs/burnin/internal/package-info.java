/** Not API: what the four tools share: the lifecycle, the scripts and the rules for their output. */
@NullMarked
package dev.cvs.burnin.internal;

import org.jspecify.annotations.NullMarked;
