/** Not API: how the ROCm Validation Suite is run and read. */
@NullMarked
package dev.cvs.burnin.internal.rvs;

import org.jspecify.annotations.NullMarked;
