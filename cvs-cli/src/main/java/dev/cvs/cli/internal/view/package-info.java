/** What the commands print. Not API. */
@NullMarked
package dev.cvs.cli.internal.view;

import org.jspecify.annotations.NullMarked;
