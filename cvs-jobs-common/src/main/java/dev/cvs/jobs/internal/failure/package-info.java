/** What a line says of a failure, and who is to blame for it. Every job type goes by this. */
@NullMarked
package dev.cvs.jobs.internal.failure;

import org.jspecify.annotations.NullMarked;
