/** Turns the frameworks' logs into measurements and findings, with no I/O. It is not API. */
@NullMarked
package dev.cvs.training.internal.read;

import org.jspecify.annotations.NullMarked;
