/** What follows from a configuration alone: its sweep, its metrics and the size of its servers. */
@NullMarked
package dev.cvs.inference.internal.config;

import org.jspecify.annotations.NullMarked;
