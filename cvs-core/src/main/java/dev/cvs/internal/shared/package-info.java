/** Not API: what the other modules of CVS may use of the core besides its API. */
@NullMarked
package dev.cvs.internal.shared;

import org.jspecify.annotations.NullMarked;
