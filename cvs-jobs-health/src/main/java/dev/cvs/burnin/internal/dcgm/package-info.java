/** Not API: how DCGM's diagnostic is read. */
@NullMarked
package dev.cvs.burnin.internal.dcgm;

import org.jspecify.annotations.NullMarked;
