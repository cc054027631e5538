/** Not API: this package and those below it may change in any release. */
@NullMarked
package dev.cvs.internal;

import org.jspecify.annotations.NullMarked;
