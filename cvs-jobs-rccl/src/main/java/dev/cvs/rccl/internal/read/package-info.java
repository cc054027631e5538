/** Turns the benchmarks' output into measurements and findings, with no I/O. It is not API. */
@NullMarked
package dev.cvs.rccl.internal.read;

import org.jspecify.annotations.NullMarked;
