/** The {@code vet} command. Not API. */
@NullMarked
package dev.cvs.cli.internal.vet;

import org.jspecify.annotations.NullMarked;
