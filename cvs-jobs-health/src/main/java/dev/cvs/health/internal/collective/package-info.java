/** Not API: the PyTorch collective benchmark. */
@NullMarked
package dev.cvs.health.internal.collective;

import org.jspecify.annotations.NullMarked;
