/** What a job type implements. */
@NullMarked
package dev.cvs.job;

import org.jspecify.annotations.NullMarked;
