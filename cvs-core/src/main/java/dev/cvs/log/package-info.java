/** Turns the bytes of a log into clean, numbered lines. */
@NullMarked
package dev.cvs.log;

import org.jspecify.annotations.NullMarked;
