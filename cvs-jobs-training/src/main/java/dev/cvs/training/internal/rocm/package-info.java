/** Translates ROCm CVS's training files. It is not API. */
@NullMarked
package dev.cvs.training.internal.rocm;

import org.jspecify.annotations.NullMarked;
