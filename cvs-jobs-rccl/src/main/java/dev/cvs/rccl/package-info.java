/** The {@code rccl} job type: collective benchmarks with rccl-tests or nccl-tests. */
@NullMarked
package dev.cvs.rccl;

import org.jspecify.annotations.NullMarked;
