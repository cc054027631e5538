/** The lifecycle that all training job types share. It is not API. */
@NullMarked
package dev.cvs.training.internal.run;

import org.jspecify.annotations.NullMarked;
