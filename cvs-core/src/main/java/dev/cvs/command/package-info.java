/** The {@code command} job type: any shell command, with metrics read from its output. */
@NullMarked
package dev.cvs.command;

import org.jspecify.annotations.NullMarked;
