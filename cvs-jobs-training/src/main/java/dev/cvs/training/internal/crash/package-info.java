/** Finds the signs of failure in a log, and tells the culprit from its victims. It is not API. */
@NullMarked
package dev.cvs.training.internal.crash;

import org.jspecify.annotations.NullMarked;
