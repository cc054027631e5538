/** What several job types know. It is not API. */
@NullMarked
package dev.cvs.jobs.internal;

import org.jspecify.annotations.NullMarked;
