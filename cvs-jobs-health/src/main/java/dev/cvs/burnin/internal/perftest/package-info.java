/** Not API: which nodes meet on which rail, what perftest prints, and whose fault a slow pair is. */
@NullMarked
package dev.cvs.burnin.internal.perftest;

import org.jspecify.annotations.NullMarked;
