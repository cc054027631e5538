/** Pure code that turns outcomes and thresholds into verdicts. */
@NullMarked
package dev.cvs.internal.judge;

import org.jspecify.annotations.NullMarked;
