/** Translates ROCm CVS's rccl files. It is not API. */
@NullMarked
package dev.cvs.rccl.internal.rocm;

import org.jspecify.annotations.NullMarked;
