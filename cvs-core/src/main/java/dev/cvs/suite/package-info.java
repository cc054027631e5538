/** Suites, and the engine that runs them. */
@NullMarked
package dev.cvs.suite;

import org.jspecify.annotations.NullMarked;
