/** What the configurations must satisfy. It is not API. */
@NullMarked
package dev.cvs.training.internal;

import org.jspecify.annotations.NullMarked;
