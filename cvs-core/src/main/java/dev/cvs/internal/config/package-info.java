/** Reads cluster, suite and threshold files, and reports every problem with its file and line. */
@NullMarked
package dev.cvs.internal.config;

import org.jspecify.annotations.NullMarked;
