/** The {@code submit} command. Not API. */
@NullMarked
package dev.cvs.cli.internal.submit;

import org.jspecify.annotations.NullMarked;
