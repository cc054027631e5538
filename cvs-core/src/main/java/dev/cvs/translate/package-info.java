/** Reads the configuration files of other tools, such as ROCm CVS, as suites. */
@NullMarked
package dev.cvs.translate;

import org.jspecify.annotations.NullMarked;
