/** Not API: how TransferBench is read. */
@NullMarked
package dev.cvs.burnin.internal.transferbench;

import org.jspecify.annotations.NullMarked;
