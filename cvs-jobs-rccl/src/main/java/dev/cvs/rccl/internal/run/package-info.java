/** Checks the nodes, and launches the benchmarks on them. It is not API. */
@NullMarked
package dev.cvs.rccl.internal.run;

import org.jspecify.annotations.NullMarked;
