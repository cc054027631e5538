/** What several commands take or do alike. */
@NullMarked
package dev.cvs.cli.internal.options;

import org.jspecify.annotations.NullMarked;
