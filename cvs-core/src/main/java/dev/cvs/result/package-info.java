/** What a run found: verdicts, measurements and findings, and {@code result.json}. */
@NullMarked
package dev.cvs.result;

import org.jspecify.annotations.NullMarked;
