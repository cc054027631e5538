/** Drives jobs through their stages: deadlines, logs, cleanup and the run folder. */
@NullMarked
package dev.cvs.internal.engine;

import org.jspecify.annotations.NullMarked;
