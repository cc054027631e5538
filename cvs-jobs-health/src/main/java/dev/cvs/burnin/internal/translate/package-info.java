/** Not API: the ibperf and health configurations of ROCm CVS. */
@NullMarked
package dev.cvs.burnin.internal.translate;

import org.jspecify.annotations.NullMarked;
