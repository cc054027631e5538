/** The {@code primus}, {@code megatron}, {@code torchtitan} and {@code maxtext} job types: distributed training. */
@NullMarked
package dev.cvs.training;

import org.jspecify.annotations.NullMarked;
