/** The {@code cvs} command: a thin client of the public API. */
@NullMarked
package dev.cvs.cli.internal;

import org.jspecify.annotations.NullMarked;
