/** Not API: what the command line uses of this module besides its API. */
@NullMarked
package dev.cvs.report.internal.shared;

import org.jspecify.annotations.NullMarked;
